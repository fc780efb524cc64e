package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// print writes the notes, and then a table whose first row is its heading.
func (o *options) print(notes []string, rows [][]string) error {
	for _, note := range notes {
		fmt.Fprintln(o.stdout, note)
	}
	fmt.Fprintln(o.stdout)
	table := tabwriter.NewWriter(o.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// ratio is a count out of a total.
type ratio struct{ part, whole int }

func (r *ratio) add(part, whole int) {
	r.part += part
	r.whole += whole
}

// count adds one to the total, and one to the count if hit is true.
func (r *ratio) count(hit bool) {
	r.whole++
	if hit {
		r.part++
	}
}

func (r ratio) String() string {
	if r.whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", r.part, r.whole)
}

// quotient gives a dash if either number is zero, which means that nothing was measured.
func quotient(a, b int) string {
	if a == 0 || b == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", float64(a)/float64(b))
}

func meanKB(bytes, cases int) string { return quotient(bytes, 1000*cases) }
