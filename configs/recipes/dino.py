_base_ = "../_base_/recipe.py"

encoder = {"model.backbone.of": "features.model.backbone"}
stages = dict(
    prototypes=dict(train="dino/prototypes_voc.py", copies=encoder, cost=0.2),
    instances=dict(
        train="dino/instances_voc.py",
        copies={**encoder, "model.prototypes": "prototypes.model"},
        cost=0.3,
    ),
    ipm=None,
    seeds=dict(weights_of="instances", scored=True, cost=0.2),
    drafts=dict(test="dino/drafts_voc.py", scored=True, cost=0.7),
    decoder=dict(train="dino/decoder_voc.py", copies=encoder, cost=0.6),
    lessons=dict(
        train="dino/lessons_voc.py",
        copies={"model.network": "decoder.model"},
        teaches="decoder",
        cost=0.1,
    ),
    masks=dict(
        test="dino/relabel_voc.py",
        copies={"model.refiners.decoder.network": "decoder.model"},
        scored=True,
        cost=1,
    ),
)
segmenter = dict(short="dino", paper="deeplabv2-r101")
