#!/usr/bin/env python3
"""Usage: manual.py ACCEL

Prints the manual page. The commands' parts are their own --help, so the two cannot drift apart.
"""

import re
import subprocess
import sys

ENVIRONMENT = {
    "ACCEL_DEVICE": "The device to use when none is named. The default is the fastest.",
    "ACCEL_TRACE": "A file to which any program that uses libaccel writes a Chrome trace.",
    "ACCEL_BACKEND_PATH": "More folders to find back ends in, with colons between.",
    "XDG_CACHE_HOME": "The cache is the folder accel in it. The default is ~/.cache.",
    "ACCEL_CACHE_MB": "The cache's largest size. 0 turns it off.",
}
EXIT_STATUS = {
    "0": "Success.",
    "1": "A failure, or results that differ under --compare.",
    "2": "A mistake on the command line.",
}


def output_of(*words: str) -> str:
    return subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=True).stdout


def escaped(text: str) -> str:
    for plain, roff in [("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("~", r"\(ti")]:
        text = text.replace(plain, roff)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def print_help(text: str) -> None:
    """Turns headings, aligned columns and prose into roff that fits any width."""
    for block in text.strip().split("\n\n"):
        print(".PP")
        is_example = block.startswith("Example")
        for line in block.splitlines():
            columns = re.fullmatch(r"  (\S.*?)  +(\S.*)", line)
            if line.startswith(("Usage:", "       accel")):
                print(f"\\fB{escaped(line.removeprefix('Usage:').strip())}\\fR\n.br")
            elif is_example:
                print(f".nf\n{escaped(line)}\n.fi")
            elif columns:
                print(f".TP\n\\fB{escaped(columns[1])}\\fR\n{escaped(columns[2])}")
            else:
                print(
                    ("" if line[0] == " " or line[-1] != ":" else ".PP\n") + escaped(line.strip())
                )


def print_table(title: str, rows: dict[str, str]) -> None:
    print(f".SH {title}")
    for name, meaning in rows.items():
        print(f".TP\n.B {name}\n{escaped(meaning)}")


def main() -> None:
    overview = output_of("--help")
    print(f'.TH ACCEL 1 "" "{output_of("--version").strip()}"\n.nh\n.ad l')
    print(".SH NAME\naccel \\- run, profile, tune and ship OpenCL C and CUDA C++ kernels")
    print(".SH SYNOPSIS")
    print_help(overview)
    print(".SH COMMANDS")
    for command in re.findall(r"^  ([a-z]+)  ", overview, flags=re.MULTILINE):
        print(f".SS accel {command}")
        print_help(output_of(command, "--help"))
    print_table("ENVIRONMENT", ENVIRONMENT)
    print_table("EXIT STATUS", EXIT_STATUS)


if __name__ == "__main__":
    main()
