import pandas as pd

from textattr.plots.training import loss_figure


def test_losses_share_a_panel_only_if_they_are_alike_in_size():
    losses = pd.DataFrame({"step": [0, 5], "first": [0.12, 0.11], "second": [0.12, 0.1]})
    together, apart = loss_figure(losses), loss_figure(losses.assign(second=[3.9, 3.8]))
    assert [(line.name, line.x, line.y) for line in together.data] == [
        ("first", (0, 5), (0.12, 0.11)),
        ("second", (0, 5), (0.12, 0.1)),
    ]
    assert [line.yaxis for line in together.data] == ["y", "y"]
    assert [line.yaxis for line in apart.data] == ["y", "y2"]
