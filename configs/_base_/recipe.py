# A recipe lists the stages that `ipm-wsss run` chains. Each fills the run's folder of its own
# name, and runs only if the masks or the segmenter read that folder, directly or not.
#   train, test  the config, where {schedule} is the user's choice, and {net} r38 or r50 with it
#   weights_of   test what that stage trained, with that stage's config
#   copies       settings taken from an earlier stage, so that --cfg-options reaches both
#   options      settings that this recipe changes in the config
#   scored       its output is scored where there are true masks
#   cache        it reads no tags, and is deleted once the run has finished
#   cost         rough minutes for 1,500 images on two cores, for the estimate of time left
stages = dict(features=dict(test="dino/features_voc.py", cache=True, cost=4.3))

# After `masks` come one of these, as the stage `segmenter`, and its `validation`.
segmenters = {
    "dino": dict(
        train="dino/segmenter_voc.py",
        copies={
            "model.backbone.size": "features.model.backbone.size",
            "model.backbone.weights": "features.model.backbone.weights",
            "model.backbone.registers": "features.model.backbone.registers",
        },
        cost=0.6,
    ),
    "deeplabv2-r50": dict(
        train="deeplabv2/deeplabv2_r50_{schedule}_voc.py", cost=dict(short=34, paper=3000)
    ),
    "deeplabv2-r101": dict(
        train="deeplabv2/deeplabv2_r101_{schedule}_voc.py", cost=dict(short=65, paper=5000)
    ),
}
validation = dict(weights_of="segmenter", scored=True, cost=dict(short=1, paper=20))
