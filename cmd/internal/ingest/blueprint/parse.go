package blueprint

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/object"
)

type node struct {
	*tex.Environment
	kind, key string
	labels    []string
	proofs    []*tex.Environment
}

type blueprint struct {
	*tex.Document
	// project tells this blueprint's labels from another's; scope is its short form.
	project, scope string
	environments   []*tex.Environment
	nodes          []*node
	byLabel        map[string]*node
}

// mains returns the files to start at. Globbing would pick up chapters that are not in the blueprint.
func mains(in *ingest.Input) []string {
	files := in.All(".tex")
	for _, base := range []string{"web.tex", "print.tex", "content.tex", "main.tex"} {
		if found := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.EqualFold(path.Base(file), base) }); len(found) > 0 {
			return found
		}
	}
	if len(files) == 1 {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !in.Holds(file, `\begin{document}`) })
}

var (
	usualKinds = []string{"theorem", "lemma", "proposition", "corollary", "definition"}
	thmsOption = regexp.MustCompile(`\\usepackage\s*\[[^\]]*\bthms\s*=\s*([\w+*]+)`)
)

func parse(in *ingest.Input, d *tex.Document) *blueprint {
	b := &blueprint{Document: d, byLabel: map[string]*node{}}
	b.identify(in)
	var listed []string
	if m := thmsOption.FindStringSubmatch(d.Text); m != nil {
		listed = strings.Split(m[1], "+")
	}
	isNode := func(name string) bool {
		return slices.Contains(listed, name) || slices.Contains(usualKinds, d.Kind(name))
	}
	var proofs []*tex.Environment
	preceding := map[*tex.Environment]*node{}
	b.environments = d.Environments(in, func(name string) bool { return name == "proof" || isNode(name) || d.Kind(name) != "" })
	for _, e := range b.environments {
		switch {
		case e.Name == "proof":
			if proofs = append(proofs, e); len(b.nodes) > 0 {
				preceding[e] = b.nodes[len(b.nodes)-1]
			}
		case isNode(e.Name):
			b.addNode(in, e)
		case e.Has("lean") || e.Has("leanok") || e.Has("uses"):
			in.Warn(e.Place, "a %s is not a node, so its marks are left out; list it in the blueprint package's thms option", e.Name)
		}
	}
	for _, proof := range proofs {
		owner := preceding[proof]
		if label := ingest.Value(proof.Marks, "proves"); b.byLabel[label] != nil {
			owner = b.byLabel[label]
		} else if label != "" {
			in.Warn(proof.Place, `\proves{%s} names no node, so the proof goes to the node before it; mend the label`, label)
		}
		if owner == nil {
			in.Warn(proof.Place, `this proof follows no node; say which it is for with \proves`)
		} else {
			d.Separate(proof)
			owner.proofs = append(owner.proofs, proof)
		}
	}
	return b
}

func (b *blueprint) identify(in *ingest.Input) {
	repository := strings.TrimSuffix(strings.TrimRight(b.Argument("github"), "/"), ".git")
	title := tex.Plain(b.Argument("title"))
	folder := path.Join(strings.ReplaceAll(in.Dir, `\`, "/"), path.Dir(b.Main))
	for path.Base(folder) == "src" || path.Base(folder) == "blueprint" {
		folder = path.Dir(folder)
	}
	b.project = cmp.Or(repository, title, path.Base(folder))
	if b.scope = tex.Slug(b.project, 4); repository != "" {
		b.scope = tex.Slug(path.Base(repository), 4)
	}
	b.scope = cmp.Or(b.scope, name)
}

func (b *blueprint) addNode(in *ingest.Input, e *tex.Environment) {
	n := &node{Environment: e, kind: cmp.Or(b.Kind(e.Name), e.Name)}
	for _, label := range ingest.Distinct(ingest.Values(e.Marks, "label")) {
		if first := b.byLabel[label]; first != nil {
			in.Warn(e.Place, "the label %s is also at %s, which keeps it; rename one", label, first.Place)
			continue
		}
		b.byLabel[label], n.labels = n, append(n.labels, label)
	}
	if len(n.labels) > 0 {
		n.key = n.labels[0]
	} else {
		// Unlike its position, a node's text stays the same when another is put before it.
		n.key = tex.Slug(n.kind, 2) + "-" + canon.Sum([]byte(ingest.OneLine(e.Title + " " + e.Text)))[:8]
		for b.byLabel[n.key] != nil {
			n.key = tex.Slug(n.kind, 2) + "-" + canon.Sum([]byte(n.key + e.String()))[:8]
		}
		b.byLabel[n.key] = n
	}
	b.nodes = append(b.nodes, n)
}

func (b *blueprint) outsideID(n *node) string { return b.project + "#" + n.key }

func (b *blueprint) entity(n *node) object.EntityID {
	if n.kind == "definition" {
		return ingest.ID(object.KindConcept, name, b.outsideID(n))
	}
	return ingest.ID(object.KindClaim, name, b.outsideID(n))
}

func (b *blueprint) source() object.EntityID { return ingest.ID(object.KindSource, name, b.project) }

// unescaped undoes what a name needs so that LaTeX can print it.
var unescaped = strings.NewReplacer(`\_{}`, "_", `{\_}`, "_", `\_`, "_", `\#`, "#", `\&`, "&", `\%`, "%", `\$`, "$")

func (n *node) declarations() []string {
	return ingest.Distinct(tex.List(unescaped.Replace(strings.Join(ingest.Values(n.Marks, "lean"), ","))))
}
