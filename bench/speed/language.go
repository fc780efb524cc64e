package main

import (
	"path"
	"regexp"
	"strings"
)

// language is enough of a syntax to write source, and to edit anyone's.
type language struct {
	ext, comment, indent string
	// file and test are paths. They take the folder and the file's name.
	file, test string
	// head takes the folder with dots, and its last name. use and call take the
	// folder, the same with separator between its names, its last name, the file's
	// name, and a function's name.
	head, use, call, separator string
	// class, if the language has one, holds all functions of a file.
	class string
	// The statements. Those that open a block are closed by end.
	function, let, when, each, log, leave, end string
	// name joins the words of a function's name, and fileName those of a file's.
	name, fileName func(words ...string) string
	// opens matches the line that opens a function, and captures its indent.
	opens *regexp.Regexp
}

var (
	golang = &language{ext: ".go", comment: "//", indent: "\t", file: "%s/%s.go", test: "%s/%s_test.go",
		head: "package %[2]s\n\n", use: "import \"example.com/app/%[1]s\"\n", call: "%[3]s.%[5]s",
		function: "func %s(%s, %s int) int {", let: "%s := %s", when: "if %s {", each: "for _, %s := range %s {",
		log: "log.Printf(%q, %s)", leave: "return %s", end: "}", name: pascal, fileName: snake,
		opens: regexp.MustCompile(`(?m)^()func .*\{\n`)}
	typescript = &language{ext: ".ts", comment: "//", indent: "  ", file: "%s/%s.ts", test: "%s/%s.test.ts",
		use: "import * as %[4]s from \"../../../%[1]s/%[4]s\";\n", call: "%[4]s.%[5]s",
		function: "export function %s(%s: number, %s: number): number {",
		let:      "const %s = %s;", when: "if (%s) {", each: "for (const %s of %s) {",
		log: "logger.debug(%q, %s);", leave: "return %s;", end: "}", name: camel, fileName: camel,
		opens: regexp.MustCompile(`(?m)^()(export )?(async )?function .*\{\n`)}
	python = &language{ext: ".py", comment: "#", indent: "    ", file: "%s/%s.py", test: "%s/test_%s.py",
		use: "from %[2]s import %[4]s\n", call: "%[4]s.%[5]s", separator: ".",
		function: "def %s(%s, %s):", let: "%s = %s", when: "if %s:", each: "for %s in %s:",
		log: "logger.debug(%q, %s)", leave: "return %s", name: snake, fileName: snake,
		opens: regexp.MustCompile(`(?m)^( *)def .*:\n`)}
	java = &language{ext: ".java", comment: "//", indent: "    ", file: "%s/%s.java", test: "%s/%sTest.java",
		head: "package %[1]s;\n\n", use: "import %[2]s.%[4]s;\n", call: "%[4]s.%[5]s", separator: ".",
		class:    "public final class %s {\n",
		function: "public static int %s(int %s, int %s) {", let: "var %s = %s;", when: "if (%s) {", each: "for (var %s : %s) {",
		log: "LOG.debug(%q, %s);", leave: "return %s;", end: "}", name: camel, fileName: pascal,
		opens: regexp.MustCompile(`(?m)^( +)(public|protected|private) .*\).*\{\n`)}
	rust = &language{ext: ".rs", comment: "//", indent: "    ", file: "%s/%s.rs", test: "%s/%s_test.rs",
		use: "use crate::%[2]s::%[4]s;\n", call: "%[4]s::%[5]s", separator: "::",
		function: "pub fn %s(%s: i64, %s: i64) -> i64 {", let: "let %s = %s;", when: "if %s {", each: "for %s in %s {",
		log: "debug!(%q, %s);", leave: "return %s;", end: "}", name: snake, fileName: snake,
		opens: regexp.MustCompile(`(?m)^( *)(pub )?fn .*\{\n`)}

	// mix gives each folder its language, in turn.
	mix = []*language{typescript, golang, python, typescript, java, golang, python, rust}
)

// languageOf returns nil for a file that cannot be edited.
func languageOf(file string) *language {
	for _, l := range mix {
		if l.ext == path.Ext(file) {
			return l
		}
	}
	return nil
}

func snake(words ...string) string { return strings.Join(words, "_") }
func camel(words ...string) string { return words[0] + pascal(words[1:]...) }

func pascal(words ...string) (name string) {
	for _, w := range words {
		name += strings.ToUpper(w[:1]) + w[1:]
	}
	return name
}

var (
	verbs = strings.Fields(`get set add remove find load save parse format build create update apply check merge split
		render resolve fetch send read write open close start stop sort filter count collect convert encode decode
		validate normalize register schedule compute compare refresh`)
	nouns = strings.Fields(`account address alert amount archive asset batch bucket budget buffer cache campaign carrier
		cart catalog channel charge client cluster column comment contact coupon cursor customer device digest discount
		document draft entry event export feature folder gateway graph group header history image invoice item job label
		layout ledger limit listing locale member message metric node notice offer offset order owner page parcel partner
		payload payment period plan policy price product profile project query queue quota rate receipt refund region
		report request review route rule sample schema score segment session shard shipment signal source status stock
		stream summary task tenant ticket vendor`)
)
