# From stored seeds to pseudo-masks. It needs no checkpoint: it names the edge network's.
_base_ = "edge_r50_paper_voc.py"

weights_from = {"model.refiners.walk.weights": "edges"}

model = dict(
    _delete_=True,
    type="RefinerChain",
    order=["walk"],
    refiners=dict(
        walk=dict(
            type="RandomWalkRefiner",
            network=_base_.model,
            weights=None,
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
