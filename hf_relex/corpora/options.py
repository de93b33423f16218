"""The options that every command which reads a file takes."""

from dataclasses import dataclass, field


@dataclass
class ReadOptions:
    input_format: str | None = field(
        default=None,
        metadata={
            "help": "The file's format, where its content should not decide: jsonl, duie, casrel, tplinker, spert, "
            "docred, semeval, tacred, opennre, deepke, doccano, label_studio, brat, csv, or text (one text a line)."
        },
    )
    columns: str | None = field(
        default=None,
        metadata={"help": "Which headers or keys hold which fields, as in text=Sentence,subject=Head."},
    )
    sheet: str | None = field(default=None, metadata={"help": "The name of the Excel sheet to read."})
    encoding: str | None = field(
        default=None, metadata={"help": "The file's encoding if it is not UTF-8, such as gb18030, cp1252 or utf-16."}
    )
