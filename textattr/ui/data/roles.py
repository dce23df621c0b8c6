"""Choosing what each column is for. A change takes effect as soon as the choice is complete."""

from dataclasses import replace
from typing import Any

import streamlit as st

from textattr.reading import Ambiguous, Roles
from textattr.ui.data.upload import start_reading
from textattr.ui.loading import Source, Unusable, apply_roles
from textattr.ui.shell import show_error
from textattr.ui.text import md, without_options

# Each kind of outcome, and the fields of `Roles` that it needs, with a label and a tooltip.
_OUTCOMES = {
    "Clicks and impressions": {
        "clicks": ("Clicks", "How often each ad was clicked, or each e-mail opened."),
        "impressions": ("Impressions", "How often each ad was shown, or each e-mail delivered."),
    },
    "CTR": {"ctr": ("CTR", "Each ad's click-through rate, as a fraction or a percentage.")},
    "Label": {"label": ("Label", "A class for each ad, such as high and low. Two or more.")},
}
_EDITED = "roles-edited"
_NO_OUTCOME: dict[str, Any] = dict.fromkeys(("clicks", "impressions", "ctr", "label"))


def ask_for_help(unusable: Unusable) -> None:
    """Say why the file cannot be used. Where it can be read in two ways, ask which is right."""
    problem = unusable.problem
    if not isinstance(problem, Ambiguous):
        show_error(problem)
        return
    st.warning(md(without_options(problem)), icon=":material/help:")
    with st.container(horizontal=True):
        for value, meaning in problem.choices.items():
            answer: dict[str, Any] = {problem.option: value}
            arguments = unusable.source, replace(unusable.roles, **answer)
            st.button(md(meaning), on_click=_apply, args=arguments, help="Read the file this way.")


def roles_form(source: Source, roles: Roles, classes: tuple[str, ...] = ()) -> None:
    """`roles` are those in force, and `classes` the label's values, where they are known."""
    columns = source.table.columns

    def control(*name: object) -> dict[str, Any]:
        # A new table gets new controls, which start from its own roles.
        return {"key": f"role-{id(source.table)}-{name}", "on_change": _mark_edited}

    left, right = st.columns(2, gap="medium")
    with left:
        text = st.multiselect(
            "Ad text",
            columns,
            roles.text,
            placeholder="Choose the columns with the wording",
            select_all=False,
            wrap=True,
            help="The wording to learn from. A phrase never runs from one column into the next.",
            **control("text"),
        )
        confounders = st.multiselect(
            "Hold fixed (confounders)",
            columns,
            roles.confounders,
            placeholder="Nothing: all ads are compared with each other",
            select_all=False,
            wrap=True,
            help="What moves results besides the wording, such as the brand or the campaign. Ads "
            "are compared only with ads that share these. Leave out cost and quality scores, "
            "which the wording itself affects.",
            **control("confounders"),
        )
        numeric = st.multiselect(
            "Of those, amounts",
            confounders,
            [name for name in roles.numeric or () if name in confounders],
            placeholder="None: each value is a group of its own",
            select_all=False,
            help="Confounders that measure something, such as a bid. An ID is not an amount.",
            **control("numeric", roles.confounders, roles.numeric),
        )
    with right:
        kinds = list(_OUTCOMES)
        kind = st.segmented_control(
            "Result",
            kinds,
            default=kinds[2 if roles.label else 1 if roles.ctr else 0],
            required=True,
            help="How each ad did. Counts are best: they say how far each ad can be trusted.",
            **control("kind"),
        )
        outcome: dict[str, Any] = {}
        for place, (name, (label, help)) in zip(
            st.columns(2), _OUTCOMES[kind].items(), strict=False
        ):
            index = columns.index(getattr(roles, name)) if getattr(roles, name) else None
            outcome[name] = place.selectbox(
                label, columns, index, placeholder="Choose a column", help=help, **control(name)
            )
        positive = None
        if classes and roles.label and outcome.get("label") == roles.label:
            positive = st.selectbox(
                "Good label",
                classes,
                classes.index(roles.positive) if roles.positive in classes else None,
                placeholder="None is better than the others",
                help="The label that you want more of. Lifts are measured towards it.",
                **control("positive", roles.label),
            )

    if not (text and all(outcome.values())):
        st.info("Choose the ad text and the result's columns. Until then, nothing changes.")
    elif st.session_state.get(_EDITED):
        lists = {"text": text, "confounders": confounders, "numeric": numeric}
        chosen: dict[str, Any] = {name: tuple(names) for name, names in lists.items()}
        added = [name for name in confounders if name not in (roles.confounders or ())]
        _apply(source, replace(roles, **(_NO_OUTCOME | outcome | chosen), positive=positive), added)
        # Not sooner: another click may end this script early, and the edit must still be made.
        st.session_state[_EDITED] = False
        st.rerun()


def _mark_edited() -> None:
    st.session_state[_EDITED] = True


def _apply(source: Source, roles: Roles, added: list[str] | None = None) -> None:
    start_reading(lambda job: apply_roles(source, roles, added or (), job.progress))
