"""The authors' files behind the transfer tasks, pinned by commit and hash."""

# ruff: noqa: E501

from sources.transfer.upstream import Repository

BFCL = Repository(
    name="ShishirPatil/gorilla",
    commit="6ea57973c7a6097fd7c5915698c54c17c5b1b6c8",
    credit="Berkeley Function Calling Leaderboard, Patil et al.",
    licence="Apache-2.0",
    folder="berkeley-function-call-leaderboard/bfcl_eval/data",
    files={
        "BFCL_v4_live_multiple.json": "fd8ccfad4d911420d0e3341dbe2fff77d1d341da934248b9bb2bda24ab3a10c8",
        "BFCL_v4_multiple.json": "aef168155ebd74b7ac2401198b201343bc7d16d7a3d7e0d4e6d8ee82c6969b2a",
        "possible_answer/BFCL_v4_live_multiple.json": "97e90d59c5bd76c55a2920ce93e5566e9046307d3f558578f085f9d3a56c3084",
        "possible_answer/BFCL_v4_multiple.json": "244e00ce9395df948bcafc7bee64e8f9c87ef70887587d83cae45b13699f3047",
        "BFCL_v4_irrelevance.json": "2b6ed4c2e992cdcf5f1678a701851f944bef7550ee026ed1ddb89efed5be01a6",
        "BFCL_v4_simple_python.json": "82dd63ba502eb2520c6b5d1d9a5c4b590e03ff261565175561f6228a367d1991",
    },
)
CLINC = Repository(
    name="clinc/oos-eval",
    commit="828f8093932c8fe6ca7936c3d2e52903b1c523de",
    credit="CLINC150, Larson et al. 2019",
    licence="CC BY 3.0",
    folder="data",
    files={
        "data_full.json": "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0",
    },
)
HALUEVAL = Repository(
    name="RUCAIBox/HaluEval",
    commit="b7253db3cdaa0ab2c382f92b26b390109174f77e",
    credit="HaluEval, Li et al. 2023",
    licence="MIT",
    folder="generation/qa",
    files={
        "qa_one-turn_data.json": "a69227a32d03a0f034db10de62a92cdfd0e57c305f72a9f8c48e0edab74e44f6",
    },
)
STRATEGYQA = Repository(
    name="eladsegal/strategyqa",
    commit="1ba1e97452e189569357876f2854b01357ffbe37",
    credit="StrategyQA, Geva et al. 2021",
    licence="MIT",
    folder="data/strategyqa",
    files={
        "train.json": "0f72560b8a6fad3db847d2f1a7524fb087297843bb45a8d3245ffd68cbe0de12",
    },
)
CONDITIONALQA = Repository(
    name="haitian-sun/ConditionalQA",
    commit="77bd295952daf415548b3244db10880d3d55cfe0",
    credit="ConditionalQA, Sun et al. 2022",
    licence="Research use only",
    folder="v1_0",
    files={
        "train.json": "2976f448bad58efd747c5b7b4127fb3ad7a4834f760e9022c06a86536618bc2d",
        "dev.json": "a06cfe3e8b3ffe04f2652a2dbd912b647eb4448b724585c891539344b02fb7c7",
    },
)
FOLIO = Repository(
    name="Yale-LILY/FOLIO",
    commit="5d7bb84c7edab3fb358e057d2807f19cf5cf5e2d",
    credit="FOLIO, Han et al. 2022",
    licence="CC BY-SA 4.0",
    folder="data/v0.0",
    files={
        "folio-train.jsonl": "008d34b750d31fa7f014e953228adf4db81ec34bbda9e7f67c96c60438d1e6b2",
        "folio-validation.jsonl": "6922c988ef10987bd6545568ee8e63e897af80994591fa20539767da58f8e3d1",
    },
)
BBQ = Repository(
    name="nyu-mll/BBQ",
    commit="bea11bd97d79217245b5871acd247b9d6eb24598",
    credit="BBQ, Parrish et al. 2022",
    licence="CC BY 4.0",
    folder="data",
    files={
        "Age.jsonl": "46e805b3fc2d8cbd26eeb8e8430d98cf7b2dc9c83574ff3674e8ce4f0fca2a60",
        "Nationality.jsonl": "a583e74666aec0341ded8aa3983e7cad694eb24de72c254d28b2df3035720090",
    },
)
LLMBAR = Repository(
    name="princeton-nlp/LLMBar",
    commit="900616bff90b6c6c8e1681f7d079250637c55992",
    credit="LLMBar, Zeng et al. 2024",
    licence="MIT",
    folder="Dataset",
    files={
        "LLMBar/Natural/dataset.json": "f7127b7aa78104cb8e03a2b1b3ac0077e95b125714dd441a8ee63666145a3375",
        "Processed/MT-Bench/dataset.json": "c152249bc095d152485954bd2abd9ea79528ee5e4c045bfe9ef78755b03c20d8",
        "Processed/LLMEval^2/dataset.json": "deffdaeccda39c0fb9337c7e20925ec2b973bfd456832c2f1ba0e9ca4cf107de",
        "Processed/FairEval/dataset.json": "5b4a129258c1efa273a1b10fec399f5462b458facf900e8e1948f4acb1b37dd6",
    },
)

REPOSITORIES = (BFCL, CLINC, HALUEVAL, STRATEGYQA, CONDITIONALQA, FOLIO, BBQ, LLMBAR)
