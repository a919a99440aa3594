Collections:
- Name: The dino recipe
  License: Apache License 2.0
  Metadata:
    Training Data:
    - voc-mini
  README: configs/dino/README.md
  Frameworks:
  - PyTorch
Models:
- Name: dino-prototypes_voc
  In Collection: The dino recipe
  Config: configs/dino/prototypes_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 69.3
  Framework: PyTorch
- Name: dino-masks_voc
  In Collection: The dino recipe
  Config: configs/dino/masks_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 78.5
  Framework: PyTorch
- Name: dino-segmenter_voc
  In Collection: The dino recipe
  Config: configs/dino/segmenter_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini val
    Metrics:
      mIoU: 74.9
  Framework: PyTorch
