"""The widgets of the Verticals page."""
