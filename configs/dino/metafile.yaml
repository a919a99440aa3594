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
- Name: dino-instances_voc
  In Collection: The dino recipe
  Config: configs/dino/instances_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 71.4
  Framework: PyTorch
- Name: dino-drafts_voc
  In Collection: The dino recipe
  Config: configs/dino/drafts_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 78.4
  Framework: PyTorch
- Name: dino-relabel_voc
  In Collection: The dino recipe
  Config: configs/dino/relabel_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 79.6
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
      mIoU: 75.5
  Framework: PyTorch
