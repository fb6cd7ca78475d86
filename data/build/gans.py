"""One training step of a GAN, under each of three losses."""

from collections.abc import Callable, Iterable
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from training import DEVICE, descend, random_rows, training_images

from geneval_lite.course.zoo import LATENT_DIM

type Loss = Literal["standard", "clipping", "penalty"]
type Optimiser = Callable[[Iterable[Tensor]], torch.optim.Optimizer]


def new_critic(loss: Loss) -> nn.Sequential:
    # The penalty is on one image's gradient, and batch normalisation would mix the images.
    norm = nn.Identity if loss == "penalty" else nn.BatchNorm2d
    return nn.Sequential(
        *(nn.Conv2d(1, 32, 4, 2, 1), nn.LeakyReLU(0.2)),
        *(nn.Conv2d(32, 64, 4, 2, 1), norm(64), nn.LeakyReLU(0.2)),
        *(nn.Conv2d(64, 128, 3, 2, 1), norm(128), nn.LeakyReLU(0.2)),
        *(nn.Flatten(), nn.Linear(128 * 4 * 4, 1)),
    )


def gan_step(
    network: nn.Module,
    loss: Loss,
    optimiser: Optimiser,
    batch: int,
    critic: nn.Module | None = None,
) -> Callable[[], None]:
    """A function that updates the critic (five times for a WGAN), then the generator once."""
    critic = (new_critic(loss) if critic is None else critic).to(DEVICE)
    for_critic, for_generator = optimiser(critic.parameters()), optimiser(network.parameters())

    def draw() -> Tensor:
        return 2 * network(torch.randn(batch, LATENT_DIM, device=DEVICE)) - 1

    def critic_loss() -> Tensor:
        real = 2 * training_images()[random_rows(batch)] - 1
        with torch.no_grad():
            fake = draw()
        if loss == "standard":
            return (F.softplus(-critic(real)) + F.softplus(critic(fake))).mean()
        if loss == "clipping":
            return (critic(fake) - critic(real)).mean()
        between = real.lerp(fake, torch.rand(batch, 1, 1, 1, device=DEVICE)).requires_grad_()
        (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
        on_fake, on_real = critic(torch.cat([fake, real])).chunk(2)
        return (on_fake - on_real).mean() + 10 * (slope.flatten(1).norm(dim=1) - 1).square().mean()

    def step() -> None:
        for _ in range(1 if loss == "standard" else 5):
            descend(for_critic, critic_loss())
            if loss == "clipping":
                for parameter in critic.parameters():
                    parameter.detach().clamp_(-0.01, 0.01)
        verdict = critic(draw())
        descend(for_generator, (F.softplus(-verdict) if loss == "standard" else -verdict).mean())

    return step
