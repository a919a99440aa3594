_base_ = "../_base_/recipe.py"

stages = dict(
    classifier=dict(train="irnet/cam_r50_{schedule}_voc.py", cost=dict(short=11, paper=140)),
    ipm=None,
    seeds=dict(weights_of="classifier", scored=True, cost=dict(short=9, paper=150)),
    confident=dict(test="irnet/confident_{schedule}_voc.py", cost=dict(short=1.3, paper=9)),
    edges=dict(train="irnet/edge_r50_{schedule}_voc.py", cost=dict(short=3, paper=98)),
    masks=dict(
        test="irnet/walk_r50_{schedule}_voc.py",
        copies={"model.refiners.walk.network": "edges.model"},
        scored=True,
        cost=dict(short=8, paper=26),
    ),
)
segmenter = dict(short="deeplabv2-r50", paper="deeplabv2-r101")
