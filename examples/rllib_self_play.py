"""RLlib's PPO plays every seat of a short game of ZOO, on a local Ray cluster.

To train across machines, call `ray.init` with a cluster's address instead, and raise `num_env_runners`.
"""

from zoogym.training.local_ray import start_local_ray


def main(iterations: int = 3) -> None:
    ray = start_local_ray(cpus=2)  # before RLlib is imported, so that Ray stays on loopback
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec

    from zoogym.training.rllib import MaskedModule, RllibEnv

    config = (
        PPOConfig()
        .environment(RllibEnv, env_config={"game": "zoo", "max_rounds": 10})
        .env_runners(num_env_runners=1, sample_timeout_s=600)
        .fault_tolerance(restart_failed_env_runners=False)  # an illegal move would stop the run
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda agent, *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule, model_config={"width": 128}))
        .training(train_batch_size_per_learner=1000, minibatch_size=250, num_epochs=2, lr=1e-3)
    )
    algorithm = config.build_algo()
    for _ in range(iterations):
        sampled = algorithm.train()["env_runners"]
        print(f"{sampled['num_env_steps_sampled_lifetime']:.0f} steps, {sampled['num_episodes_lifetime']:.0f} games")
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    main()
