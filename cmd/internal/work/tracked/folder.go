// Package tracked keeps a project's policy, reviews, decisions and hand-written claims in its git
// repository. Each is a small file of its own, so that two branches which add some never conflict.
//
// A file has no authority. A review or an unlock counts by its signature, and the policy only as a commit has it.
package tracked

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// Folder lies beside the lakefile.
const Folder = "mcl"

const (
	policyFile      = Folder + "/policy.toml"
	keysFolder      = Folder + "/keys"
	claimsFolder    = Folder + "/claims"
	reviewsFolder   = projects.ReviewsFolder
	decisionsFolder = Folder + "/decisions"
)

// codeBadRecord means that a file in the folder cannot be read.
const codeBadRecord = "bad_record"

const maxFile = 1 << 20

func badRecord(file string, err error) error {
	return object.Errorf(object.BadInput, codeBadRecord, "%s cannot be read: %w", file, err).
		WithRemedy("restore it from git, or delete it and have its writer run `mcl track`")
}

// A project is the folder that holds [Folder].
type project string

func (p project) path(file string) string { return filepath.Join(string(p), filepath.FromSlash(file)) }

func (p project) read(file string) ([]byte, error) {
	info, err := os.Lstat(p.path(file))
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, badRecord(file, errors.New("it is no plain file of at most 1 MiB"))
	}
	return os.ReadFile(p.path(file))
}

func decode(file string, text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(plaintext.Decode(text)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return badRecord(file, err)
	} else if decoder.More() {
		return badRecord(file, errors.New("there is more after its record"))
	}
	return nil
}

func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return text.Bytes(), err
}

var unportable = regexp.MustCompile(`[^a-z0-9_.]+`)

// fileName is readable, and the same on every system. Only its ending identifies the file.
func fileName(folder, name string, identity []byte, extension string) string {
	slug, digest := unportable.ReplaceAllString(strings.ToLower(name), "-"), sha256.Sum256(identity)
	return path.Join(folder, strings.TrimLeft(fmt.Sprintf("%.48s-%x%s", slug, digest[:6], extension), "-."))
}

func endingOf(file string) string { return file[strings.LastIndexAny(file, "-/")+1:] }

// A writer writes what differs from the files that are there.
type writer struct {
	project
	dryRun bool
	// present finds a file by its ending, whatever its claim was called then.
	present map[string]string
	written []string
}

func newWriter(p project, dryRun bool) (*writer, error) {
	files, err := fs.Glob(os.DirFS(string(p)), Folder+"/*/*")
	w := &writer{p, dryRun, map[string]string{}, []string{}}
	for _, file := range files {
		w.present[endingOf(file)] = file
	}
	return w, err
}

func (w *writer) write(file string, text []byte) error {
	file = cmp.Or(w.present[endingOf(file)], file)
	if old, err := w.read(file); err == nil && bytes.Equal(plaintext.Normalize(old), text) {
		return nil
	}
	if w.written = append(w.written, file); w.dryRun {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(w.path(file)), 0o777); err != nil {
		return err
	}
	return workspace.WriteFile(w.path(file), text, 0o644)
}

func (w *writer) remove(file string) error {
	if file = w.present[endingOf(file)]; file == "" {
		return nil
	}
	if w.written = append(w.written, file); w.dryRun {
		return nil
	}
	return os.Remove(w.path(file))
}
