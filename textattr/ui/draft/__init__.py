"""The Draft page's parts."""
