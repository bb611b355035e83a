# Turns the help of `weft`, or of its sub-command `command`, into part of a man page.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/…/, "...", text)
    gsub(/`/, "\\(ga", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function end_block() {
    if (block == "Example")
        print ".EE\n.RE"
    block = ""
}

function usage(line) {
    sub(/^(Usage:)? */, "", line)
    if (command)
        print ".SS " escaped(line)
    else
        print ".SH NAME\nweft \\- trace MPI and OpenMP programs\n.SH SYNOPSIS\n" escaped(line) \
              "\n.SH DESCRIPTION"
}

/^$/ { end_block(); is_new_paragraph = 1; next }
/^Usage: / { usage($0); next }
/^[A-Z][A-Za-z ]*:$/ {
    block = substr($0, 1, length($0) - 1)
    if (block == "Example")
        print ".PP\nExample:\n.RS\n.EX"
    else if (block !~ /^(Usage|Help Options|Application Options)$/)
        print ".PP\n" escaped($0)
    next
}
block == "Usage" { usage($0); next }
block == "Help Options" { next }
block == "Example" { print escaped(substr($0, 3)); next }

# A term, two or more blanks, and what it means.
/^  [^ ]/ && match(substr($0, 3), /  +/) {
    print ".TP\n\\fB" escaped(substr($0, 3, RSTART - 1)) "\\fR"
    print escaped(substr($0, 2 + RSTART + RLENGTH))
    next
}
{
    if (is_new_paragraph && !block)
        print ".PP"
    is_new_paragraph = 0
    sub(/^ +/, "")
    print escaped($0)
}
END { end_block() }
