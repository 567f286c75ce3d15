title: "en-cte"
description: >
  From public corpora to an installable wheel: `spacy project run all`. The first step fetches
  and verifies the assets, so `spacy project assets` is not needed. See docs/training.md.

vars:
  # A folder of <corpus>.tar.xz archives, for use without a network.
  archives: ""
  # A GPU's number, or -1 for the CPU.
  gpu_id: -1
  encoder: "sentence-transformers/all-MiniLM-L6-v2"
  teacher_encoder: "FacebookAI/roberta-base"
  # The raw sentences that the teacher labels.
  distilled: 50000
  # For `teach`: your labels (the line format or brat), the pipeline to start from, the name of the result.
  labels: "assets/labels/causal/train.txt"
  source: "en_cte"
  name: "cte_taught"
  teach_steps: 400
  # A knowledge base to put into the wheel, such as corpus/kb/wikidata.kb.
  bundle_kb: ""

directories: ["assets", "configs", "corpus", "training", "metrics", "dist"]

workflows:
  all:
    [fetch, convert, mine-phrases, train-lg-silver, train-lg-gold, export-lg, distil, check-leaks,
     train-silver, train-gold, train-parser, export, evaluate, package, package-lg]
  teach: [fetch, convert, teach-labels, export-taught, package-taught]
  studies: [fetch, convert, check-leaks, train-silver, learning-curve, sizes]
  relations: [fetch-relations, train-relations, score-relations, ship-relations]
  relation-study: [fetch-relations, relation-paths, relation-grid, relation-sweep, relation-trials]
  knowledge: [fetch-knowledge, build-kb, score-linking]
  ablation: [fetch, convert, check-leaks, mine-phrases, fetch-knowledge, build-kb, ablate]
  paper: [fetch, convert, check-leaks, mine-phrases, fetch-knowledge, build-kb, train-paper-silver, train-paper-gold]

commands:
  - name: fetch
    help: "Fetch the corpora and verify their checksums"
    script:
      - "python -m spacy_cte workflow fetch assets/tuples.tsv '--archives=${vars.archives}'"
      - "python -m spacy_cte workflow fetch assets/phrases.tsv '--archives=${vars.archives}'"

  - name: convert
    help: "Convert to DocBins, and report what each converter drops"
    script: ["python -m spacy_cte workflow convert assets corpus"]
    deps: [assets/tuples.tsv, assets/labels]
    outputs: [corpus/train/labelled.spacy, corpus/train/uncertain.spacy, corpus/dev, corpus/test, corpus/held_out.json]

  - name: check-leaks
    help: "Fail if a held-out sentence or a near copy is in training"
    script: ["python -m spacy_cte workflow check-leaks corpus"]
    deps: [corpus/train, corpus/held_out.json]

  - name: mine-phrases
    help: "Mine the phrase lexicon from Wikipedia"
    script:
      - "python -m spacy_cte workflow mine-wikipedia assets/wikipedia corpus/phrases.tsv --held-out corpus/held_out.json"
    deps: [assets/phrases.tsv, corpus/held_out.json]
    outputs: [corpus/phrases.tsv]

  - name: train-lg-silver
    help: "Train the teacher on the first round of model-made labels, and the treebank"
    script:
      - "python -m spacy train configs/lg_silver.cfg -o training/lg_silver --gpu-id ${vars.gpu_id} '--paths.encoder=${vars.teacher_encoder}'"
    deps: [configs/lg_silver.cfg, corpus/train/labelled.spacy]
    outputs: [training/lg_silver/model-last]

  - name: train-lg-gold
    help: "Train the teacher on all labels"
    script: ["python -m spacy train configs/lg_gold.cfg -o training/lg_gold --gpu-id ${vars.gpu_id}"]
    deps: [configs/lg_gold.cfg, corpus/train/uncertain.spacy, training/lg_silver/model-last]
    outputs: [training/lg_gold/model-last]

  - name: export-lg
    help: "Export the teacher to int8 ONNX, and calibrate it"
    script:
      - "python -m spacy_cte workflow export training/lg_gold/model-last training/lg_fast --lexicon corpus/phrases.tsv --dev corpus/dev/labelled.spacy --dev corpus/dev/cteb.spacy"
    deps: [training/lg_gold/model-last, corpus/phrases.tsv]
    outputs: [training/lg_fast]

  - name: distil
    help: "Label raw sentences with the teacher's tuples and parses"
    script: ["python -m spacy_cte workflow distil assets corpus training/lg_fast --size ${vars.distilled}"]
    deps: [training/lg_fast]
    outputs: [corpus/train/distilled.spacy]

  - name: train-silver
    help: "Train on silver and model-made labels, and the treebank"
    script:
      - "python -m spacy train configs/silver.cfg -o training/silver --gpu-id ${vars.gpu_id} '--paths.encoder=${vars.encoder}'"
    deps: [configs/silver.cfg, corpus/train/labelled.spacy]
    outputs: [training/silver/model-last]

  - name: train-gold
    help: "Train on all labels, the teacher's, and the training parts of CaRB dev and CTEB"
    script:
      - "python -m spacy train configs/gold.cfg -o training/gold --gpu-id ${vars.gpu_id}"
    deps: [configs/gold.cfg, corpus/train/distilled.spacy, training/silver/model-last]
    outputs: [training/gold/model-last]

  - name: train-parser
    help: "Train the fast parser on the finished encoder"
    script: ["python -m spacy train configs/parser.cfg -o training/parser --gpu-id ${vars.gpu_id}"]
    deps: [configs/parser.cfg, training/gold/model-last]
    outputs: [training/parser/model-last]

  - name: export
    help: "Export to int8 ONNX, calibrate, and choose the threshold"
    script:
      - "python -m spacy_cte workflow export training/parser/model-last training/fast --lexicon corpus/phrases.tsv --dev corpus/dev/labelled.spacy --dev corpus/dev/cteb.spacy"
    deps: [training/parser/model-last, corpus/phrases.tsv]
    outputs: [training/fast]

  - name: evaluate
    help: "Score the exported pipeline, its float32 original and the silver stage on the test sets"
    script:
      - "python -m spacy_cte workflow score-openie4 assets metrics/openie4.json"
      - "python -m spacy_cte evaluate corpus/test/carb.spacy -m training/fast --no-split-lists -o metrics/carb.json"
      - "python -m spacy_cte evaluate corpus/test/carb.spacy -m training/fast --no-split-lists --threshold 0 -o metrics/carb_all_thresholds.json"
      - "python -m spacy_cte evaluate corpus/test/carb.spacy -m training/fast --no-split-lists --paragraphs 5 -o metrics/carb_paragraphs.json"
      - "python -m spacy_cte evaluate corpus/test/carb.spacy -m training/fast -o metrics/carb_split_lists.json"
      - "python -m spacy_cte evaluate corpus/test/carb.spacy -m training/parser/model-last --no-split-lists -o metrics/carb_float32.json"
      - "python -m spacy_cte evaluate corpus/test/carb.spacy -m training/silver/model-last --no-split-lists -o metrics/carb_silver.json"
      - "python -m spacy_cte evaluate corpus/test/cteb.spacy -m training/fast --no-split-lists -o metrics/cteb.json"
      - "python -m spacy_cte evaluate corpus/test/labelled.spacy -m training/fast -o metrics/labelled.json"
      - "python -m spacy_cte evaluate corpus/test/labelled_lower_case.spacy -m training/fast -o metrics/lower_case.json"
      - "python -m spacy_cte evaluate corpus/test/labelled_curly_quotes.spacy -m training/fast -o metrics/curly_quotes.json"
      - "python -m spacy_cte evaluate corpus/test/labelled_no_stop.spacy -m training/fast -o metrics/no_stop.json"
      - "python -m spacy_cte evaluate corpus/test/items.spacy -m training/fast -o metrics/items.json"
      - "python -m spacy_cte evaluate corpus/test/labelled.spacy -m training/lg_fast -o metrics/labelled_lg.json"
      - "python -m spacy_cte evaluate corpus/test/ewt.spacy -m training/fast -o metrics/ewt.json"
    deps: [training/fast, corpus/test]
    outputs: [metrics/ewt.json]

  - name: package
    help: "Put the exported pipeline into en_cte/, and build the wheel"
    script: ["python -m spacy_cte workflow package training/fast dist '--kb=${vars.bundle_kb}'"]
    deps: [training/fast]

  - name: package-lg
    help: "Build the teacher's wheel, en_cte_lg"
    script: ["python -m spacy package training/lg_fast dist --name cte_lg --build wheel --force"]
    deps: [training/lg_fast]

  - name: teach-labels
    help: "Fine-tune on your labels, mixed with ours"
    script:
      - "python -m spacy_cte convert '${vars.labels}' -o corpus/train/user.spacy"
      - "python -m spacy_cte workflow teach '${vars.source}' configs/gold.cfg corpus/train/user.spacy training/taught --steps ${vars.teach_steps} --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: export-taught
    help: "Export the fine-tuned pipeline to int8 ONNX, and calibrate it"
    script:
      - "python -m spacy_cte workflow export training/taught training/taught_fast --dev corpus/dev/labelled.spacy --dev corpus/dev/cteb.spacy"
    deps: [training/taught]
    outputs: [training/taught_fast]

  - name: package-taught
    help: "Build the fine-tuned pipeline's wheel"
    script: ["python -m spacy package training/taught_fast dist --name ${vars.name} --build wheel --force"]
    deps: [training/taught_fast]

  - name: learning-curve
    help: "Plot dev F1 against the number of model-made labels; finished runs are kept"
    script: ["python -m spacy_cte workflow study labels configs/gold.cfg training/studies --gpu-id ${vars.gpu_id}"]
    deps: [configs/gold.cfg, training/silver/model-last]

  - name: sizes
    help: "Plot dev F1 against speed for smaller encoders; finished runs are kept"
    script: ["python -m spacy_cte workflow study sizes configs/gold.cfg training/studies --gpu-id ${vars.gpu_id}"]
    deps: [configs/gold.cfg, training/silver/model-last]

  - name: fetch-knowledge
    help: "Fetch and verify the graph extracts and the linking test sets"
    script: ["python -m spacy_cte workflow fetch assets/knowledge.tsv '--archives=${vars.archives}'"]

  - name: build-kb
    help: "Build knowledge bases from the Wikidata, DBpedia and YAGO extracts"
    script:
      - "python -m spacy_cte workflow build-wikidata-kb assets corpus/kb/wikidata.kb"
      - "python -m spacy_cte workflow build-other-kbs assets corpus/kb"
    deps: [assets/knowledge.tsv]
    outputs: [corpus/kb]

  - name: score-linking
    help: "Score the linker and a baseline on the ELEVANT sets"
    script: ["python -m spacy_cte workflow score-linking assets corpus/kb/wikidata.kb -o metrics/linking.json"]
    deps: [corpus/kb]

  - name: ablate
    help: "Train and time the rows of the feature ablation; finished runs are kept"
    script:
      - "python -m spacy_cte workflow ablate configs/interaction.cfg training/ablation --seed 0 --seed 1 --seed 2 --gpu-id ${vars.gpu_id}"
    deps: [configs/interaction.cfg, corpus/train, corpus/kb, corpus/phrases.tsv]

  - name: train-paper-silver
    help: "The published network on BERT-base, first stage"
    script:
      - "python -m spacy train configs/paper_silver.cfg -o training/paper_silver --gpu-id ${vars.gpu_id}"
    deps: [configs/paper_silver.cfg, corpus/train, corpus/kb, corpus/phrases.tsv]
    outputs: [training/paper_silver/model-last]

  - name: train-paper-gold
    help: "The published network, second stage, scored on CTEB test"
    script:
      - "python -m spacy train configs/paper_gold.cfg -o training/paper_gold --gpu-id ${vars.gpu_id}"
      - "python -m spacy evaluate training/paper_gold/model-best corpus/test/cteb.spacy -o metrics/paper.json --gpu-id ${vars.gpu_id}"
    deps: [configs/paper_gold.cfg, training/paper_silver/model-last]
    outputs: [training/paper_gold/model-best]

  - name: fetch-relations
    help: "Fetch CrossRE, SciERC, the packed arcs, Wikipedia and the Wikidata extracts"
    script:
      - "python -m spacy_cte workflow fetch assets/relations.tsv '--archives=${vars.archives}'"
      - "python -m spacy_cte workflow fetch assets/knowledge.tsv '--archives=${vars.archives}'"

  - name: train-relations
    help: "Pre-train and train ner and syntax_re on all CrossRE domains"
    script: ["python -m spacy_cte workflow relation-study shipped configs/relations.cfg training/relations --gpu-id ${vars.gpu_id}"]
    deps: [configs/relations.cfg]
    outputs: [training/relations/pipeline]

  - name: ship-relations
    help: "Add ner and syntax_re, disabled, to en_cte/, and build the wheel"
    script:
      - "python -m spacy_cte workflow ship-relations training/relations/pipeline en_cte/pipeline"
      - "python -m spacy_cte workflow package en_cte/pipeline dist '--kb=${vars.bundle_kb}'"
    no_skip: true

  - name: score-relations
    help: "Score ner and syntax_re on CrossRE's test sets"
    script: ["python -m spacy_cte workflow score-relations assets -m training/relations/pipeline -o metrics/relations.json"]
    deps: [training/relations/pipeline]
    outputs: [metrics/relations.json]

  - name: relation-paths
    help: "Plot the dependency paths between CrossRE's related entities"
    script:
      - "python -m spacy_cte paths assets/crossre/news-train.json assets/crossre/politics-train.json assets/crossre/science-train.json assets/crossre/music-train.json assets/crossre/literature-train.json assets/crossre/ai-train.json -o metrics/paths.png"
    outputs: [metrics/paths.png]

  - name: relation-grid
    help: "The 6 x 6 CrossRE grid; finished runs are kept"
    script: ["python -m spacy_cte workflow relation-study grid configs/relations.cfg training/relations --gpu-id ${vars.gpu_id}"]

  - name: relation-sweep
    help: "Dev scores against the amount of silver data; finished runs are kept"
    script: ["python -m spacy_cte workflow relation-study sweep configs/relations.cfg training/relations --gpu-id ${vars.gpu_id}"]

  - name: relation-trials
    help: "Recipes beyond the paper, on dev; finished runs are kept"
    script: ["python -m spacy_cte workflow relation-study trials configs/relations.cfg training/relations --gpu-id ${vars.gpu_id}"]

  - name: relation-paper
    help: "The grid in the paper's setting; needs a GPU"
    script: ["python -m spacy_cte workflow relation-study grid configs/relations_paper.cfg training/relations_paper --gpu-id ${vars.gpu_id}"]
