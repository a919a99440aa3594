_base_ = "../_base_/recipe.py"

stored_backbone = {"model.backbone.of": "features.model.backbone"}
stages = dict(
    prototypes=dict(train="dino/prototypes_voc.py", copies=stored_backbone, cost=0.2),
    ipm=None,
    seeds=dict(weights_of="prototypes", scored=True, light=True, cost=0.2),
    draft=dict(test="dino/draft_voc.py", scored=True, cost=0.5),
    decoder=dict(train="dino/decoder_voc.py", copies=stored_backbone, cost=0.3),
    masks=dict(
        test="dino/masks_voc.py",
        copies={"model.refiners.decoder.network": "decoder.model"},
        scored=True,
        cost=1.3,
    ),
)
segmenter = dict(short="dino", paper="deeplabv2-r101")
