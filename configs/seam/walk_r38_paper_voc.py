# From stored seeds to pseudo-masks. It needs no checkpoint: it names AffinityNet's.
_base_ = "affinity_r38_paper_voc.py"

weights_from = {"model.refiners.walk.weights": "affinity"}

model = dict(
    _delete_=True,
    type="RefinerChain",
    order=["walk"],
    refiners=dict(
        walk=dict(
            type="AffinityWalkRefiner",
            network=_base_.model,
            weights=None,
            beta=8,
            steps=64,
            background_power=6,
        ),
        crf=dict(type="DenseCrfRefiner", max_side=512, crf=dict(steps=10)),
    ),
)

train_output = train_dataloader = train_cfg = optim_wrapper = param_scheduler = None
test_dataloader = dict(
    dataset=dict(
        inputs=dict(seeds="seeds"),
        pipeline=[
            dict(type="LoadPhoto", max_side=512),
            dict(type="LoadSeeds"),
            dict(type="PackTaggedInputs"),
        ],
    )
)

test_output = dict(stage="masks", write="masks")
