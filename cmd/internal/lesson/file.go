package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// maxFile is the most bytes that a lesson or its Lean file may have.
const maxFile = 256 << 10

// Read reads one Markdown file, or all within a folder. It follows no link
// out of the folder. Skipped are the files that have no front matter.
func Read(where string, saved text.Encoding) (drafts []Draft, skipped []string, err error) {
	info, err := os.Stat(where)
	if err != nil {
		return nil, nil, unreadable(err)
	}
	dir, start := where, "."
	if !info.IsDir() {
		dir, start = filepath.Dir(where), filepath.Base(where)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, unreadable(err)
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), start, func(file string, entry fs.DirEntry, err error) error {
		hidden := file != start && strings.HasPrefix(path.Base(file), ".")
		switch {
		case err != nil:
			return unreadable(err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || file != start && !slices.Contains([]string{".md", ".markdown"}, ingest.Ending(file)):
			return nil
		}
		draft, err := readLesson(root.FS(), file, saved)
		if errors.Is(err, errNoFrontMatter) {
			skipped = append(skipped, file)
			return nil
		}
		drafts = append(drafts, draft)
		return InFile(file, err)
	})
	if err == nil && len(drafts) == 0 {
		err = object.Invalidf("%s holds no Markdown file with front matter", where).
			WithRemedy("start each lesson with a block between two lines of ---; see `mcl pedagogy import --help`")
	}
	return drafts, skipped, err
}

func unreadable(err error) error {
	return object.Invalidf("cannot read the lessons: %w", err).WithRemedy("check the path; a lesson's files must lie within the folder")
}

// InFile makes an error name the lesson that it is about.
func InFile(file string, err error) error {
	if err == nil || file == "" {
		return err
	}
	var cause *object.Error
	if !errors.As(err, &cause) {
		cause = object.Invalidf("%w", err).WithRemedy("correct the front matter; put text that holds a colon in quotes")
	}
	placed := *cause
	placed.Message, placed.Object = fmt.Sprintf("%s: %s", file, cause.Message), file
	return &placed
}

func readFile(folder fs.FS, name string) ([]byte, error) {
	// Opening a pipe would wait for ever.
	if info, err := fs.Stat(folder, name); err != nil {
		return nil, unreadable(err)
	} else if !info.Mode().IsRegular() {
		return nil, unreadable(fmt.Errorf("%s is not a regular file", name))
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(content) > maxFile {
		return nil, object.Errorf(object.BadInput, object.CodeLimit, "%s is over the limit of 256 KiB", name).WithRemedy("split it into several units")
	}
	return content, nil
}

type frontMatter struct {
	Fields `yaml:",inline"`
	Name   string `yaml:"name"`
	Kind   string `yaml:"kind"`
	Lean   string `yaml:"lean"`
}

var errNoFrontMatter = errors.New("no front matter")

func readLesson(folder fs.FS, file string, saved text.Encoding) (Draft, error) {
	content, err := readFile(folder, file)
	if err != nil {
		return Draft{}, err
	}
	text, warning, err := saved.Decode(content)
	if err != nil {
		return Draft{}, err
	}
	header, body, err := splitFrontMatter(text)
	if err != nil {
		return Draft{}, err
	}
	front, err := parseFrontMatter(header)
	if err != nil {
		return Draft{}, err
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	draft := Draft{Fields: front.Fields, Name: cmp.Or(front.Name, stem), Text: body, File: file, Warning: warning}
	draft.Training = object.TrainingStatus(keyword(string(draft.Training)))
	if kind := keyword(front.Kind); kind != string(object.KindConcept) {
		if draft.Type = object.UnitType(kind); !slices.Contains(draft.Type.Values(), kind) {
			return Draft{}, object.Invalidf("%q is not a kind of unit", front.Kind).
				WithRemedy("set kind to concept, or to one of: %s", strings.Join(draft.Type.Values(), ", "))
		}
	}
	if front.Lean != "" {
		statement, err := readFile(folder, path.Join(path.Dir(file), strings.ReplaceAll(front.Lean, `\`, "/")))
		if err != nil {
			return Draft{}, err
		}
		if draft.Exercise = string(plaintext.Decode(statement)); strings.TrimSpace(draft.Exercise) == "" {
			return Draft{}, object.Invalidf("%s is empty", front.Lean).WithRemedy("write a theorem that ends in sorry")
		}
	}
	return draft, nil
}

// splitFrontMatter blanks the opening rule rather than cutting it, so that YAML's line numbers are the file's.
func splitFrontMatter(text string) (header, body string, err error) {
	lines := strings.Split(text, "\n")
	isRule := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first < 0 || !isRule(lines[first]) {
		return "", "", errNoFrontMatter
	}
	lines[first] = ""
	end := slices.IndexFunc(lines, isRule)
	if end < 0 {
		return "", "", object.Invalidf("the front matter does not end").WithRemedy("close it with a line of ---")
	}
	return strings.Join(lines[:end], "\n"), strings.Trim(strings.Join(lines[end+1:], "\n"), "\n"), nil
}

func parseFrontMatter(header string) (front frontMatter, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(header), &document); err != nil || len(document.Content) == 0 {
		return front, err
	}
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[frontMatter]()) {
		if !field.Anonymous {
			known = append(known, field.Tag.Get("yaml"))
		}
	}
	if err := tidyKeys(document.Content[0], known); err != nil {
		return front, err
	}
	return front, document.Decode(&front)
}

// keyword reads "Worked proof" and "worked-proof" as worked_proof.
func keyword(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ' ' || r == '-' }), "_")
}

// tidyKeys spells a mapping's keys the standard way. An unknown key is an
// error, since a misspelt prerequisite or restriction would vanish unseen.
func tidyKeys(mapping *yaml.Node, known []string) error {
	if mapping.Kind != yaml.MappingNode {
		return object.Invalidf("line %d: expected lines of the form `key: value`", mapping.Line).WithRemedy("use the keys: %s", strings.Join(known, ", "))
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		tidy := strings.Replace(keyword(key.Value), "licence", "license", 1)
		if !slices.Contains(known, tidy) {
			return object.Invalidf("line %d: there is no field %q", key.Line, key.Value).WithRemedy("use one of: %s", strings.Join(known, ", "))
		}
		key.Value = tidy
	}
	return nil
}
