"""The attribution paper's study: measures of a lexicon, and methods compared by them.

Import from the modules, so that a page which needs only `statistics` loads nothing else.
"""
