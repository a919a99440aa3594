# A segmenter's validation while it trains, every `train_cfg.val_interval` steps if that is given.
val_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(type="TaggedImageDataset", split="val"),
)
val_evaluator = dict(type="ExactIoUMetric")
val_cfg = dict(type="ValLoop")
