_base_ = "../_base_/recipe.py"

stages = dict(
    prototypes=dict(
        train="dino/prototypes_voc.py",
        copies={"model.backbone.of": "features.model.backbone"},
        cost=0.2,
    ),
    ipm=None,
    seeds=dict(weights_of="prototypes", scored=True, cost=0.1),
    masks=dict(test="dino/masks_voc.py", scored=True, cost=1),
)
segmenter = dict(short="dino", paper="deeplabv2-r101")
