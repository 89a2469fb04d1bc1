"""A network that scores seats and looks one move ahead, as an agent. ZOO's `pretrained` is one."""

from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.networks.policy import Architecture, MlpAgent
from zoogym.agents.profile import LookaheadParts, profile_of
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError


def lookahead_parts(spec: GameSpec) -> LookaheadParts:
    if (parts := profile_of(spec).lookahead) is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return parts


class LookaheadPolicy(MlpAgent):
    """Its `value` layers score one seat, and the seats' win chances are the softmax of their scores.
    Its `answer` layers guess whether an offer will be taken.

    It plays the move that leaves it the best chance. Above temperature 0 it also plays moves that are nearly as good.
    """

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        parts = lookahead_parts(spec)
        return Architecture(parts.layout, parts.inputs, {"value": 1}, {"answer": parts.answer_inputs})

    def _link(self) -> CompiledPolicy:
        return CompiledPolicy(self.spec, lookahead_parts(self.spec).choose, self._evaluator(True), self.layers)

    def rollout_weights(self) -> Array:
        return self._evaluator(False)

    def _link_judge(self) -> CompiledJudge:
        return CompiledJudge(
            lookahead_parts(self.spec).judge, self._evaluator(False), knows_chances=True, keeps=self.layers
        )

    def _evaluator(self, opens_trades: bool) -> Array:
        return lookahead_parts(self.spec).evaluator(self.layer_row("value"), self.layer_row("answer"), opens_trades)
