"""What the dashboard's pages share. Only this package and the pages import Streamlit."""

from textattr.torch_guard import guard_torch_import

guard_torch_import()
