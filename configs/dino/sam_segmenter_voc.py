# The segmenter, with Segment Anything on its predictions. That was trained on masks.
_base_ = "segmenter_voc.py"

weights_from = {"model.refiner.weights": "sam"}

model = dict(type="RefinedSegmentor", refiner=dict(type="SamRefiner", num_classes=21, weights=None))
