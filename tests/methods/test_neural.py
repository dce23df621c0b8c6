"""DR and CA against the paper's formulas, and what their ablations show."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn.functional import conv1d

from tests.simulate import EFFECTS, column, corpus_of, fit, simulate
from textattr.lexicon import rank_phrases
from textattr.methods import ca, dr
from textattr.methods.base import relative
from textattr.methods.neural.adversary import LearnedAdversary, SolvedAdversary, reversal_layer
from textattr.methods.neural.bags import Bags
from textattr.methods.neural.targets import class_counts, confounder_shares
from textattr.methods.neural.training import array, cross_entropy, tensor
from textattr.progress import Progress


@pytest.fixture(scope="module")
def corpus():
    return corpus_of(simulate(2000))


def rng():
    return np.random.default_rng(0)


def test_bags_match_a_dense_product_in_both_directions():
    matrix = sparse.random_array((30, 12), density=0.2, rng=rng())
    table = tensor(rng().normal(size=(12, 3))).requires_grad_()
    ours, dense = Bags(matrix)(table), tensor(matrix.toarray()) @ table
    torch.testing.assert_close(ours, dense)
    torch.testing.assert_close(*(torch.autograd.grad(y.sin().sum(), table) for y in (ours, dense)))


def test_equation_8_is_the_change_in_the_trained_models_logits(corpus):
    trained = fit("dr", corpus)
    weights = dict(trained.weights)
    phrases = weights.pop("phrases")
    network = dr.ConfounderNetwork(weights["confounders.direct"], np.zeros(2), rng())
    model = dr.Residualiser(*weights["text_in"].shape, network, rng())
    model.load_state_dict({name: tensor(value) for name, value in weights.items()})

    bags = np.zeros((2, len(phrases)))
    bags[:, :7], added = 1, column(corpus, "official")
    bags[:, phrases == added] = [[0], [1]]
    preliminary = network(Bags(corpus.confounders.design[[0, 0]]))
    logits = array(model(Bags(sparse.csr_array(bags)), preliminary))
    # Equations 6 and 7 as printed: the encoding and the first guess, side by side, times W_out.
    joined = np.hstack([bags @ weights["text_in"], array(preliminary)])
    w_out = np.vstack([weights["text_out"], weights["confounder_out"]])
    assert logits == pytest.approx(joined @ w_out, abs=1e-5)
    assert trained.importance[added, 0] > 0.2
    assert relative(np.diff(logits, axis=0))[0] == pytest.approx(
        trained.importance[added], abs=1e-5
    )


def test_equation_5_adds_up_to_the_logits_of_a_real_convolution(corpus):
    model = ca.Convolution(len(corpus.stream.words), (1, 4), np.array([0.3, -0.1]), rng())
    windows, pools = ca.sliding_windows(corpus.stream, np.array([5]), model.widths)
    ids = corpus.stream.take(np.array([5])).ids[:-1]
    embedded = model.embeddings[ids.astype(int)].T
    maps = [
        conv1d(embedded, filters.view(width, len(embedded), -1).permute(2, 1, 0)).relu()
        for width, filters in zip(model.widths, model.filters, strict=True)
    ]
    averaged, summed = (torch.cat([pool(m, 1) for m in maps]) for pool in (torch.mean, torch.sum))
    torch.testing.assert_close(model.encode(windows, pools)[0], averaged)
    torch.testing.assert_close(model.importance(windows).sum(0) + model.bias, model(summed))


@pytest.mark.parametrize("head", ["solved", "learned"])
def test_reversal_negates_the_encoders_gradient_and_off_passes_none(corpus, head):
    rows = np.arange(len(corpus))
    solved, learned = SolvedAdversary(corpus), LearnedAdversary(corpus.confounders, 2, rng())
    encoding = tensor(rng().normal(size=(len(corpus), 2))).requires_grad_()

    def gradient(layer):
        seen = layer(encoding)
        loss = solved.loss(seen.T.softmax(0)) if head == "solved" else learned(seen, rows)
        return torch.autograd.grad(loss + 0 * encoding.sum(), encoding)[0]

    plain = gradient(lambda values: values)
    assert plain.abs().sum() > 0
    torch.testing.assert_close(gradient(lambda values: reversal_layer(values, True)), -plain)
    assert not gradient(lambda values: reversal_layer(values, False)).any()


def test_outcome_loss_less_the_adversarys_is_the_loss_given_the_confounders(corpus):
    counts = class_counts(corpus)
    targets, adversary = tensor(counts.T, torch.float64), SolvedAdversary(corpus)
    offset = tensor(np.log(confounder_shares(corpus) * counts.sum() / counts.sum(axis=0)).T)
    gaps = []
    for logits in tensor(rng().normal(size=(2, 2, len(corpus))), torch.float64):
        descended = cross_entropy(logits, targets) - adversary.loss(logits.softmax(0))
        gaps.append((descended - cross_entropy(logits + offset, targets)).item())
    assert gaps[0] == pytest.approx(gaps[1], abs=0.1)


@pytest.mark.parametrize("method", ["dr", "ca"])
def test_the_brands_come_back_in_the_ablation_alone(corpus, method):
    full, ablated = fit(method, corpus), fit(method + "-", corpus)
    assert set(rank_phrases(corpus, full, 3)["phrase"]) == set(EFFECTS)
    assert rank_phrases(corpus, ablated, 5)["phrase"].str.contains("name").mean() >= 0.7
    assert abs(full.importance[column(corpus, "name19"), 0]) < 0.05


@pytest.mark.parametrize("method", ["dr", "ca"])
def test_many_crossed_levels_leave_the_wording_its_effect(method):
    frame = simulate(2000)
    frame["keyword"], frame["region"] = rng().integers(200, size=(2, 2000)).astype(str)
    crossed = corpus_of(frame, (1, 1), ["brand", "keyword", "region"], numeric=[])
    assert fit(method, crossed).importance[column(crossed, "official"), 0] > 0.18


def test_the_adversary_reads_the_brand_only_without_reversal(corpus):
    on, off = (fit(method, corpus).losses.iloc[-1, -1] for method in ("ca", "ca-"))
    assert off < -0.003
    assert abs(on) < abs(off) / 10


@pytest.mark.parametrize("method", ["dr", "ca"])
def test_the_paper_preset_learns_and_reports_its_losses(method):
    corpus, updates = corpus_of(simulate(600, brands=2), (1, 2), label="label"), []
    trained = fit(method, corpus, preset="paper", progress=Progress(updates.append))
    outcome = trained.losses.filter(like="wording").iloc[:, 0]
    assert outcome.tail(5).mean() < outcome.head(2).mean() - 0.02
    assert trained.importance[column(corpus, "name1"), 0] != 0
    fractions = [update.fraction for update in updates]
    assert fractions == sorted(fractions) and fractions[-1] == 1 and updates[-1].losses


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("method", ["dr", "ca", "as"])
def test_every_tensor_is_made_on_the_chosen_device(method, preset):
    """One that is left to the default device fails here, as it would beside a GPU's."""
    small = corpus_of(simulate(60), sizes=(1, 2))
    with torch.device("meta"):
        importance = fit(method, small, preset=preset).importance
    assert importance.any() and np.isfinite(importance).all()
