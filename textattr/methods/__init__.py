"""One file a method, all behind `base.Method` and listed in `registry`."""
