"""A network that judges positions, as an agent."""

from zoogym.agents.judges import Judge
from zoogym.agents.policies.policy import NetworkAgent, Shape
from zoogym.agents.profile import LookaheadParts, profile_of
from zoogym.envs.core.agent import Script
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError
from zoogym.envs.kernel.rows import Array


def lookahead_parts(spec: GameSpec) -> LookaheadParts:
    if (parts := profile_of(spec).lookahead) is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return parts


class LookaheadPolicy(NetworkAgent):
    """Its `value` layers score one seat, and the seats' win chances are the softmax of their scores.
    Its `answer` layers guess whether an offer will be taken.

    It plays the move that leaves it the best chance. Above temperature 0 it also plays moves that are nearly as good.
    """

    @staticmethod
    def shape_for(spec: GameSpec) -> Shape:
        parts = lookahead_parts(spec)
        return Shape(parts.layout, parts.inputs, {"value": 1}, {"answer": parts.answer_inputs})

    def _link(self) -> Script:
        return Script(self.spec, lookahead_parts(self.spec).choose, self._evaluator(True), self.layers)

    def without_offers(self) -> Array:
        return self._evaluator(False)

    def judge_script(self) -> Judge:
        return Judge(lookahead_parts(self.spec).judge, self._evaluator(False), knows_chances=True, keeps=self.layers)

    def _evaluator(self, opens_trades: bool) -> Array:
        return lookahead_parts(self.spec).evaluator(self.layer_row("value"), self.layer_row("answer"), opens_trades)
