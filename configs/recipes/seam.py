_base_ = "../_base_/recipe.py"

stages = dict(
    classifier=dict(train="seam/seam_{net}_{schedule}_voc.py", cost=dict(short=15, paper=5100)),
    ipm=None,
    seeds=dict(weights_of="classifier", scored=True, cost=dict(short=9, paper=2300)),
    confident=dict(test="seam/confident_{schedule}_voc.py", cost=dict(short=1.3, paper=6)),
    affinity=dict(train="seam/affinity_{net}_{schedule}_voc.py", cost=dict(short=3, paper=3500)),
    masks=dict(
        test="seam/walk_{net}_{schedule}_voc.py",
        copies={"model.refiners.walk.network": "affinity.model"},
        scored=True,
        cost=dict(short=7, paper=140),
    ),
)
segmenter = dict(short="deeplabv2-r50", paper="deeplabv2-r101")
