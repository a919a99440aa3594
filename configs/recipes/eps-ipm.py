_base_ = "eps.py"

stages = dict(
    ipm=dict(
        _delete_=True,
        train="ipm/ipm-eps_{net}_{schedule}_voc.py",
        copies={
            "model.backbone": "classifier.model.backbone",
            "model.head": "classifier.model.head",
        },
        cost=dict(short=3, paper=660),
    ),
    seeds=dict(weights_of="ipm"),
)
