# The stages that `ipm-wsss run` chains. Each fills the run's folder of its own name.
#   train, test  the config, where {schedule} and {segmenter} stand for the user's choices
#   weights_of   test what that stage trained, with that stage's config
#   serves       the refiner that needs this stage; without it the stage is left out
#   copies       settings taken from an earlier stage, so that --cfg-options reaches both
#   cost         rough share of the time, for the estimate of time left
stages = dict(
    classifier=dict(train="irnet/cam_r50_{schedule}_voc.py", cost=dict(short=11, paper=12)),
    ipm=None,
    seeds=dict(weights_of="classifier", cost=dict(short=9, paper=9)),
    confident=dict(
        test="irnet/confident_{schedule}_voc.py", serves="walk", cost=dict(short=1.3, paper=1)
    ),
    edges=dict(
        train="irnet/edge_r50_{schedule}_voc.py", serves="walk", cost=dict(short=3, paper=7)
    ),
    masks=dict(
        test="irnet/walk_r50_{schedule}_voc.py",
        copies={"model.refiners.walk.network": "edges.model"},
        cost=dict(short=8, paper=2),
    ),
    segmenter=dict(train="deeplabv2/{segmenter}_{schedule}_voc.py", cost=dict(short=19, paper=230)),
    validation=dict(weights_of="segmenter", cost=dict(short=1, paper=1)),
)
segmenter = dict(short="deeplabv2-r50", paper="deeplabv2-r101")
