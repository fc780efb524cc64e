package cli

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"gainsay/docs"
	"gainsay/internal/fault"
)

type docsCmd struct {
	Page string `arg:"" optional:"" help:"The page to print. With none, the pages and their topics are listed."`
}

type docPage struct {
	Name   string   `json:"name"`
	Topics []string `json:"topics"`
	Text   string   `json:"text,omitempty"`
}

func (c *docsCmd) Run(a *app) error {
	files, err := fs.Glob(docs.Pages, "*.md")
	if err != nil {
		return err
	}
	const first = "tutorial.md"
	files = append([]string{first}, slices.DeleteFunc(files, func(file string) bool { return file == first })...)
	want := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(c.Page), "docs/"), ".md")
	var pages []docPage
	var out strings.Builder
	for _, file := range files {
		data, err := docs.Pages.ReadFile(file)
		if err != nil {
			return err
		}
		page := docPage{Name: strings.TrimSuffix(file, ".md"), Topics: topics(string(data))}
		switch want {
		case "":
			fmt.Fprintf(&out, "- %s: %s\n", page.Name, strings.Join(page.Topics, "; "))
		case page.Name:
			page.Text = string(data)
			out.Write(data)
		default:
			continue
		}
		pages = append(pages, page)
	}
	switch {
	case len(pages) == 0:
		return fault.WithNext(fault.Usage(fmt.Sprintf("the manual has no page %.60q", c.Page)), "gainsay docs")
	case a.json:
		return a.print(struct {
			Pages []docPage `json:"pages"`
		}{pages}, nil)
	case want == "":
		out.WriteString("\nNext: gainsay docs PAGE\n")
	}
	_, err = io.WriteString(a.Stdout, out.String())
	return err
}

// topics lists a page's title and its sections.
func topics(page string) (list []string) {
	inExample := false
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "```") {
			inExample = !inExample
		}
		mark, title, _ := strings.Cut(line, " ")
		if !inExample && (mark == "#" || mark == "##") {
			list = append(list, strings.TrimSpace(title))
		}
	}
	return list
}
