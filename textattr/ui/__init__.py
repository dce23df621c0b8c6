"""What the dashboard's pages share. Only this package and the pages import Streamlit."""
