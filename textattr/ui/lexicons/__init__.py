"""The Lexicons page's parts."""
