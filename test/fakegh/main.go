// Command fakegh stands in for gh in the script tests. It answers for the
// repository o/r, whose default branch is main.
//
// All that it knows is in the folder $FAKEGH, where a script can read and edit it:
//
//	pull.N    pull request N as JSON, without its description
//	body.N    the description of pull request N
//	review.N  the Nth review that was posted, as JSON
//	files     the answer to a request for a pull request's files, a JSON object for each
//	labels    the labels of every pull request, as JSON objects with commas between them
//	proposal  if it is there, the whole answer to a request for a pull request
//	log       a line for each call: the host, the token and the arguments
//	mode      words that make it fail: signed-out, down (no pull request can be made),
//	          moved (no inline comment is accepted)
//
// The real suite checks the same calls against the real gh.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type owner struct {
	Login string `json:"login"`
}

type pull struct {
	Number    int    `json:"number"`
	URL       string `json:"url"`
	State     string `json:"state"`
	Title     string `json:"title"`
	Body      string `json:"body,omitempty"`
	Base      string `json:"baseRefName"`
	Head      string `json:"headRefName"`
	Draft     bool   `json:"isDraft"`
	HeadOwner owner  `json:"headRepositoryOwner"`
}

type review struct {
	Body     string            `json:"body"`
	Comments []json.RawMessage `json:"comments"`
}

func main() {
	log.SetFlags(0)
	args := os.Args[1:]
	write("log", read("log")+fmt.Sprintf("host=%s token=%s %s\n", host(), os.Getenv("GH_TOKEN"), strings.Join(args, " ")))
	if inMode("signed-out") {
		os.Exit(4)
	}
	switch command := strings.Join(args[:min(len(args), 2)], " "); {
	case command == "repo view":
		fmt.Printf(`{"name":"r","owner":{"login":"o"},"url":%q,"defaultBranchRef":{"name":"main"}}`, address())
	case command == "pr list":
		listPulls()
	case command == "pr create":
		createPull()
	case strings.HasPrefix(command, "api repos/o/r/pulls/"):
		path, _, _ := strings.Cut(strings.TrimPrefix(args[1], "repos/o/r/pulls/"), "?")
		number, part, _ := strings.Cut(path, "/")
		api(cmp.Or(flag("method"), "GET"), number, part)
	default:
		log.Fatalf("the fake gh does not know %q", args)
	}
}

func listPulls() {
	pulls := []pull{}
	for n := range count("pull") {
		p := loadPull(fmt.Sprint(n + 1))
		inState := flag("state") == "all" || p.State == "OPEN"
		if inState && flag("head") == p.Head {
			pulls = append(pulls, p)
		}
	}
	fmt.Println(encode(pulls))
}

func createPull() {
	if inMode("down") {
		log.Fatal("HTTP 502: Bad Gateway")
	}
	p := pull{
		Number:    count("pull") + 1,
		State:     "OPEN",
		Title:     flag("title"),
		Body:      stdin(),
		Base:      flag("base"),
		Head:      flag("head"),
		Draft:     slices.Contains(os.Args, "--draft"),
		HeadOwner: owner{"o"},
	}
	if login, branch, fromFork := strings.Cut(p.Head, ":"); fromFork {
		p.HeadOwner.Login, p.Head = login, branch
	}
	p.URL = fmt.Sprint(address(), "/pull/", p.Number)
	savePull(p)
	fmt.Println(p.URL)
}

// api answers a request for a pull request, or for a part of it. Lists come as --jq=.[] prints them.
func api(method, number, part string) {
	switch method + " " + part {
	case "GET ":
		usual := fmt.Sprintf(`{"base":{"sha":"def"},"head":{"sha":"abc"},"labels":[%s]}`, read("labels"))
		fmt.Print(cmp.Or(read("proposal"), usual))
	case "PATCH ":
		p := loadPull(number)
		decode(stdin(), &p)
		savePull(p)
	case "GET files":
		fmt.Print(read("files"))
	case "GET reviews":
		for _, r := range reviews() {
			fmt.Println(encode(r))
		}
	case "GET comments":
		for _, r := range reviews() {
			for _, comment := range r.Comments {
				fmt.Println(string(comment))
			}
		}
	case "POST reviews":
		var r review
		sent := stdin()
		decode(sent, &r)
		if inMode("moved") && len(r.Comments) > 0 {
			log.Fatal("gh: Unprocessable Entity (HTTP 422)")
		}
		write(fmt.Sprint("review.", count("review")+1), sent)
	default:
		log.Fatal("gh: Not Found (HTTP 404)")
	}
}

func reviews() []review {
	all := make([]review, count("review"))
	for i := range all {
		decode(read(fmt.Sprint("review.", i+1)), &all[i])
	}
	return all
}

func loadPull(number string) (p pull) {
	decode(read("pull."+number), &p)
	p.Body = read("body." + number)
	return p
}

func savePull(p pull) {
	write(fmt.Sprint("body.", p.Number), p.Body)
	p.Body = ""
	write(fmt.Sprint("pull.", p.Number), encode(p))
}

func host() string { return cmp.Or(flag("hostname"), os.Getenv("GH_HOST"), "github.com") }

func address() string { return "https://" + host() + "/o/r" }

func inMode(mode string) bool { return slices.Contains(strings.Fields(read("mode")), mode) }

// flag returns the value of --name=VALUE.
func flag(name string) string {
	for _, arg := range os.Args {
		if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

// count returns how many of the files kind.1, kind.2 and so on exist.
func count(kind string) int {
	n := 0
	for read(fmt.Sprint(kind, ".", n+1)) != "" {
		n++
	}
	return n
}

func read(name string) string {
	data, _ := os.ReadFile(filepath.Join(os.Getenv("FAKEGH"), name)) // a file that is missing is empty
	return string(data)
}

func write(name, content string) {
	check(os.WriteFile(filepath.Join(os.Getenv("FAKEGH"), name), []byte(content), 0o600))
}

func stdin() string {
	data, err := io.ReadAll(os.Stdin)
	check(err)
	return string(data)
}

func encode(value any) string {
	data, err := json.Marshal(value)
	check(err)
	return string(data)
}

func decode(data string, value any) { check(json.Unmarshal([]byte(data), value)) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
