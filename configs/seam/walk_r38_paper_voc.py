# From stored seeds to pseudo-masks. It needs no checkpoint: it names AffinityNet's.
_base_ = "affinity_r38_paper_voc.py"

work_dir = "{run_dir}/logs/masks"

model = dict(
    _delete_=True,
    type="RefinerChain",
    order=["walk"],
    refiners=dict(
        walk=dict(
            type="AffinityWalkRefiner",
            network=_base_.model,
            weights="{run_dir}/affinity/weights.pth",
            beta=8,
            steps=64,
            background_power=6,
        ),
        crf=dict(type="DenseCrfRefiner", max_side=512, crf=dict(steps=10)),
    ),
)

train_dataloader = None
test_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadSeeds", folder="{run_dir}/seeds"),
            dict(type="PackTaggedInputs"),
        ]
    )
)

custom_hooks = [dict(type="PseudoLabelHook", out_dir="{run_dir}/masks")]
