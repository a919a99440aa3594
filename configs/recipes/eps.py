_base_ = "../_base_/recipe.py"

stages = dict(
    features=dict(test="dino/last_level_voc.py"),
    prototypes=dict(
        train="dino/prototypes_voc.py",
        copies={"model.backbone.of": "features.model.backbone"},
        cost=0.2,
    ),
    objects=dict(weights_of="prototypes", cost=0.1),
    saliency=dict(
        test="dino/masks_voc.py",
        inputs=dict(seeds="objects"),
        note="No --saliency was given, so EPS takes the foreground of the dino recipe's masks.",
        cost=1,
    ),
    classifier=dict(train="eps/eps_{net}_{schedule}_voc.py", cost=dict(short=22, paper=6800)),
    ipm=None,
    seeds=dict(weights_of="classifier", scored=True, cost=dict(short=9, paper=2000)),
    masks=dict(test="eps/masks_{schedule}_voc.py", scored=True, cost=1),
)
needs_background = True
segmenter = dict(short="deeplabv2-r50", paper="deeplabv2-r101")
