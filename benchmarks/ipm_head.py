"""IPM's three-branch head with the confident-pixel loss, in place of the second round's decoder.

    python benchmarks/ipm_head.py SETS OUT [NAME ...] --no-background dubai-aerial

The sets are those of accuracy.py. The drafts stand for the classical map. The branches train on
the decoder's features for as long as it does, and their maps go through the same CRF.
"""

from dataclasses import replace

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from sets import DataSet, parser_for, print_row, sets_in
from torch import Tensor, nn

from ipm_wsss.engine.device import on_device
from ipm_wsss.evaluation.iou import count_pixels, summarise
from ipm_wsss.ops.maps import shrink_photo
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.plan import plan
from ipm_wsss.store.images import read_photo
from ipm_wsss.store.patches import patches_path, read_patches
from ipm_wsss.store.run import DRAFTS, MASKS, Run
from ipm_wsss.structures import NO_BACKGROUND, Record

BATCH, EPOCHS, WINDOW, LEVELS = 8, 3, 16, 3
GAMMA = 0.8  # of eq. 10


class IpmHead(nn.Module):
    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        neck = dict(type="IpmNeck", attention_channels=32, input_gain=1)
        self.neck = MODELS.build(dict(neck, in_channels=[channels // LEVELS] * LEVELS))
        self.head = MODELS.build(
            dict(
                type="ThreeBranchCamHead",
                in_channels=self.neck.out_channels,
                num_classes=classes,
                loss_info=dict(type="IpmInformationLoss", loss_weight=0.01),
                loss_div=dict(type="IpmDiversityLoss", loss_weight=0.01),
                confident=(0.3, 0.7),
            )
        )

    def forward(self, features: Tensor, drafts: Tensor) -> tuple[Tensor, Tensor]:
        perturbed = self.neck(features.float().chunk(LEVELS, dim=1))
        return self.head(drafts, perturbed.features), perturbed.information


def example(run: Run, record: Record, device: torch.device) -> tuple[Tensor, Tensor]:
    """The features, and the share of each patch that each class has in the draft."""
    features = read_patches(patches_path(run.folder("features"), record.id), True)[0].features
    draft = torch.from_numpy(run.mask(record.id, DRAFTS))
    shares = torch.zeros(len(run.collection.classes) - 1, *features.shape[1:])
    for tag in record.tags:
        shares[tag - 1] = F.adaptive_avg_pool2d((draft == tag).float()[None], shares.shape[1:])[0]
    return features.half().to(device), shares.to(device)


def window(*grids: Tensor) -> list[Tensor]:
    """The same random square of each. A smaller grid is repeated to fill it."""
    tiled = [x.tile(1, *(-(-WINDOW // side) for side in x.shape[1:])) for x in grids]
    top, left = (int(torch.randint(side - WINDOW + 1, ())) for side in tiled[0].shape[1:])
    return [x[:, top : top + WINDOW, left : left + WINDOW] for x in tiled]


def trained(examples: list[tuple[Tensor, Tensor]], least_steps: int) -> IpmHead:
    model = on_device(IpmHead(len(examples[0][0]), 1 + len(examples[0][1])))
    steps = max(least_steps, EPOCHS * len(examples) // BATCH)
    optimiser = torch.optim.AdamW(model.parameters(), lr=3e-3, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.PolynomialLR(optimiser, steps)
    for batch in torch.randint(len(examples), (steps, BATCH)).tolist():
        features, drafts = map(
            torch.stack, zip(*(window(*examples[i]) for i in batch), strict=True)
        )
        tags = torch.stack([examples[i][1].amax(dim=(1, 2)) > 0 for i in batch]).float()
        optimiser.zero_grad()
        sum(model.head.loss(*model(features, drafts), tags).values()).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def measure(data: DataSet, least_steps: int) -> list[float]:
    """The scores of the drafts, of the decoder's masks, of the branches' and of eq. 10's."""
    stages = data.run(Choices(), until=MASKS, scored_only=True)["stages"]
    run, chain = Run(data.out), plan(Choices(refiners=["crf"]), [MASKS])[-1].config.model
    chain, device = MODELS.build(chain), on_device(nn.Linear(1, 1)).weight.device
    records, classes = run.collection.training, run.collection.classes
    truth = data.true_masks
    examples = [example(run, record, device) for record in records]
    model, counts = trained(examples, least_steps).requires_grad_(False), ([], [])
    for record, (features, drafts) in zip(records, examples, strict=True):
        if record.id not in truth:
            continue
        cams = [run.cam(record.id).to(device)] * 2
        photo = shrink_photo(torch.tensor(read_photo(record.image)[0]), 256).to(device)
        if record.tags:
            maps = model(features[None], drafts[None])[0][:, 0, cams[0].class_ids - 1]
            evidence = model.head.evidence(maps)
            chances = evidence[1:].mean(dim=0)
            fused = model.head.fuse(model.head.calibrated(evidence), GAMMA)
            pairs = [(chances, 1 - chances.sum(dim=0)), (fused, fused.new_tensor(0.5))]
            if data.no_background:
                pairs = [(scores, scores.new_tensor(NO_BACKGROUND)) for scores, _ in pairs]
            cams = [replace(cams[0], scores=scores, background=rest) for scores, rest in pairs]
        for cam, own in zip(cams, counts, strict=True):
            mask = chain.label(photo, cam).cpu().numpy()
            own.append(count_pixels(mask, truth[record.id], len(classes), not data.no_background))
    scores = [stages[DRAFTS], stages[MASKS], *(summarise(own, classes) for own in counts)]
    return [data.score(score["IoU"]) for score in scores]


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--least-steps", type=int, default=400)
    args = parser.parse_args()
    print_row("Set", "Drafts", "Decoder", "IPM's branches", "IPM's eq. 10", heading=True)
    for data in sets_in(args):
        torch.manual_seed(0)
        scores = measure(data, args.least_steps)
        print_row(f"`{data.folder.name}`", *(f"{score:.1f}" for score in scores))
