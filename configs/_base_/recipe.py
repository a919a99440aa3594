# A recipe lists the stages that `ipm-wsss run` chains. Each fills the run's folder of its own
# name, and runs only if the masks or the segmenter need it, by what the configs declare.
#   train, test  the config, where {schedule} is the user's choice, and {net} r38 or r50 with it
#   weights_of   test what that stage trained, with that stage's config
#   inputs       other stages for the data set's `inputs` than the config names
#   copies       settings taken from another stage, so that --cfg-options reaches both
#   keeps        settings within those that stay the stage's own
#   options      settings that this recipe changes in the config
#   note         told to the user when the stage is needed
#   scored       its output is scored where there are true masks
#   teaches      where there are corrections, it reads them, and its weights replace that stage's
#   cache        it reads no tags, and is kept only while the disk has plenty of room
#   cost         rough minutes for 1,500 images on two cores, for the estimate of time left
stages = dict(features=dict(test="dino/features_voc.py", cache=True, cost=4.3))

# Refiners that every recipe can name, in its own `refiners` or with --refiners. Each is the
# `model.refiner` of a `stage` of its name. If named, it adds its options and cost to `masks`.
shared_refiners = dict(
    sam=dict(
        stage=dict(
            train="dino/sam_voc.py",
            note="Segment Anything was trained on masks, so this run does not use tags alone.",
            cost=1.2,
        ),
        options={"test_dataloader.dataset.pipeline.0.max_side": 512},
        cost=10,
    )
)

# After `masks` come the stages of one of these.
validation = dict(weights_of="segmenter", scored=True, cost=dict(short=1, paper=11))
segmenters = {
    "dino": dict(
        segmenter=dict(
            train="dino/segmenter_voc.py",
            copies={"model.backbone": "features.model.backbone"},
            keeps=["model.backbone.patches"],
            cost=1.4,
        ),
        held_out_features=dict(
            test="dino/held_out_features_voc.py",
            copies={
                key: f"validation.{key}"
                for key in (
                    "model.backbone",
                    "model.precision",
                    "model.data_preprocessor.mean",
                    "model.data_preprocessor.std",
                    "test_dataloader.dataset.pipeline.0.max_side",
                )
            },
            cache=True,
            cost=1.1,
        ),
        validation=dict(validation, inputs=dict(features="held_out_features"), cost=0.2),
    ),
    "deeplabv2-r50": dict(
        segmenter=dict(
            train="deeplabv2/deeplabv2_r50_{schedule}_voc.py", cost=dict(short=34, paper=2100)
        ),
        validation=validation,
    ),
    "deeplabv2-r101": dict(
        segmenter=dict(
            train="deeplabv2/deeplabv2_r101_{schedule}_voc.py", cost=dict(short=65, paper=3100)
        ),
        validation=validation,
    ),
}
segmenters["dino-sam"] = dict(
    segmenters["dino"],
    segmenter=dict(
        segmenters["dino"]["segmenter"],
        train="dino/sam_segmenter_voc.py",
        copies={"model.backbone": "features.model.backbone", "model.refiner": "sam.model.refiner"},
    ),
    validation=dict(segmenters["dino"]["validation"], cost=1.3),
)
