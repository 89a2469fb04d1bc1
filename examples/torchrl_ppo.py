"""TorchRL's PPO learns a short game of ZOO against `greedy`."""

import torch
from tensordict.nn import TensorDictModule
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from zoogym.training.torchrl import TorchRlEnv


def main(iterations: int = 20) -> None:
    torch.manual_seed(0)
    env = TorchRlEnv("zoo", 64, shaping=1.0, keep_potential=True, max_rounds=15)
    env.set_seed(0)
    inputs, actions = env.observation_spec["observation"].shape[-1], env.action_spec.n
    actor = ProbabilisticActor(
        TensorDictModule(MLP(inputs, actions, num_cells=[64]), ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(inputs, 1, num_cells=[64]))
    advantage, loss = (
        GAE(gamma=0.99, lmbda=0.8, value_network=critic),
        ClipPPOLoss(actor, critic, normalize_advantage=True),
    )
    optimizer = torch.optim.Adam(loss.parameters(), 3e-3)
    for iteration in range(iterations):
        with torch.no_grad():
            rollout = advantage(env.rollout(80, actor, break_when_any_done=False)).reshape(-1)
        for chosen in torch.randperm(len(rollout)).split(512):
            losses = loss(rollout[chosen])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        ended, reward = rollout["next", "done"].sum(), rollout["next", "reward"].mean()
        print(f"iteration {iteration}: {ended} games, mean reward {reward:.4f}")


if __name__ == "__main__":
    main()
