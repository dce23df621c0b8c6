"""Charts of results, as Plotly figures."""
