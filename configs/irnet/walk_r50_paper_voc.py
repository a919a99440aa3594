# From stored seeds to pseudo-masks. It needs no checkpoint: it names the edge network's.
_base_ = "edge_r50_paper_voc.py"

work_dir = "{run_dir}/logs/masks"

model = dict(
    _delete_=True,
    type="RefinerChain",
    order=["walk"],
    refiners=dict(
        walk=dict(
            type="RandomWalkRefiner",
            network=_base_.model,
            weights="{run_dir}/edges/weights.pth",
            flip=True,
            pad_to=512,
            radius=5,
            beta=10,
            steps=256,
            threshold=0.25,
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
