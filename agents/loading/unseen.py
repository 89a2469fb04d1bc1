"""The suites' test opponents. They play in contests and on the board, and nothing that trains may meet them."""

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.loading.files import PRETRAINED, load_policy
from zoogym.agents.loading.names import Settings
from zoogym.agents.profile import UnseenParts, profile_of
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.errors import known_keys
from zoogym.runtime.rows import new_row

PREFIX = "unseen-"


class StyledAgent(CompiledAgent):
    is_unseen = True

    def __init__(self, name: str, spec: GameSpec, seed: int | None, style: str) -> None:
        super().__init__(name, spec, seed)
        self._style = style

    def _link(self) -> CompiledPolicy:
        parts = _parts(self.spec)
        return CompiledPolicy(self.spec, parts.choose, new_row(parts.row, **parts.styles[self._style]))

    @property
    def fingerprint(self) -> str:
        return hash_of(self.spec.name, PREFIX + self._style, _parts(self.spec).styles[self._style])


def _parts(spec: GameSpec) -> UnseenParts:
    parts = profile_of(spec).unseen
    assert parts
    return parts


def unseen_names(spec: GameSpec) -> list[str]:
    parts = profile_of(spec).unseen
    return [PREFIX + name for name in (*parts.styles, *parts.policies)] if parts else []


def make_unseen(base: str, name: str, spec: GameSpec, seed: int | None, settings: Settings) -> BaseAgent:
    known_keys("setting", settings, ())
    if (style := base.removeprefix(PREFIX)) in _parts(spec).styles:
        return StyledAgent(name, spec, seed, style)
    return load_policy(PRETRAINED / f"{spec.name}-{base}", spec, name=name, seed=seed)
