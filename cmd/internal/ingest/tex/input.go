package tex

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

func (l *loader) input(s *source, command string, start int) error {
	folder, target := s.folder, s.argument()
	switch {
	case command == "import":
		folder, target = path.Join(path.Dir(l.Main), target), s.argument()
	case command == "subimport":
		folder, target = path.Join(s.folder, target), s.argument()
	case target == "" && command == "input":
		rest := strings.TrimLeft(s.Text[s.At:], " ")
		target = bareName.FindString(rest)
		s.At = len(s.Text) - len(rest) + len(target)
	}
	l.drop(s, start)
	at, name := s.place(start), strings.Trim(target, `"`)
	file, err := l.find(folder, path.Dir(s.file), name)
	switch {
	case err == nil:
		err = l.read(file, folder)
	case slices.Contains(packaged, strings.TrimSuffix(name, ".tex")):
		return nil
	case slices.Contains(byTeX, ingest.Ending(name)):
		l.in.Warn(at, `\%s{%s} is left out, since LaTeX or BibTeX has yet to write that file`, command, target)
		return nil
	case strings.Contains("/"+name, "/"+Generated+"/"):
		l.in.Warn(at, "\\%s{%s} is left out, since it is not in this project's build; run `lake build :blueprint`, and import again", command, target)
		l.Incomplete = true
		return nil
	}
	if object.HasCode(err, object.CodeLimit) {
		return err
	} else if err != nil {
		// The line that counts is this one, not one within the other file.
		failure := object.Invalidf(`\%s{%s}: %s`, command, target, err.Error())
		if known, ok := errors.AsType[*object.Error](err); ok {
			failure.Remedy = known.Remedy
		}
		l.in.Fail(at, failure)
	}
	return nil
}

// Generated is the folder of a Lake project in which LeanArchitect writes LaTeX.
const Generated = ".lake/build/blueprint"

var (
	bareName = regexp.MustCompile(`^[\w./-]*`)
	// These come with TeX itself, and hold no statements.
	packaged = []string{"xy", "xypic", "epsf", "amssym", "amssym.def", "glyphtounicode", "pictex", "cyracc.def"}
	// A run of TeX writes these, so repositories leave them out.
	byTeX = []string{".bbl", ".aux", ".toc", ".ind", ".gls", ".lof", ".lot", ".nls"}
)

func (l *loader) find(folder, besideSource, target string) (string, error) {
	from := func(base string) (string, bool) {
		if filepath.IsAbs(target) || path.IsAbs(target) {
			return l.in.Resolve(target)
		}
		return l.in.Resolve(path.Join(base, target))
	}
	first, inside := from(folder)
	if !inside {
		return "", object.Invalidf("it leads outside the folder being imported").WithRemedy("import a folder that holds both files")
	}
	for _, base := range []string{folder, path.Dir(l.Main), besideSource} {
		name, inside := from(base)
		for _, file := range []string{name + ".tex", name} {
			if inside && l.in.Has(file) {
				return file, nil
			}
		}
	}
	return "", object.Invalidf("there is no file %s.tex", strings.TrimSuffix(first, ".tex")).WithRemedy("add the file, or mend the name")
}

// keep remembers what \newleannode or \newleanmodule gives a name. LeanArchitect's output is made of these.
func (l *loader) keep(s *source, kind string, start int) {
	name, at := s.argument(), s.place(s.At)
	body, _ := s.Group()
	l.kept[kind+" "+name] = &source{Scanner: Scanner{Text: body}, file: at.File, folder: s.folder, before: at.Line - 1}
	l.drop(s, start)
}

// recall reads what was kept in the place of \inputleannode or \inputleanmodule.
func (l *loader) recall(s *source, kind string, start int) error {
	name := s.argument()
	l.drop(s, start)
	key := kind + " " + name
	kept := l.kept[key]
	if kept == nil {
		if !l.Incomplete {
			l.in.Warn(s.place(start), "\\input%s{%s} names nothing that LeanArchitect wrote; mend the name, or run `lake build :blueprint`", kind, name)
		}
		return nil
	}
	again := *kept
	return l.enter(key, &again)
}
