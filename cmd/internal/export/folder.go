package export

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// IndexFile describes an export, and marks its folder as one that may be replaced.
const IndexFile = "mcl-export.json"

// An Index is the content of [IndexFile].
type Index struct {
	Format string `json:"format"`
	Origin
	// Counts are in the format's own units.
	Counts  map[string]int   `json:"counts"`
	LeftOut []verify.Blocker `json:"left_out,omitempty"`
	Notes   []string         `json:"notes,omitempty"`
	// Entries are the files and folders at the top of the export.
	Entries []string `json:"entries"`
}

// A Folder is an export in the making. Nothing shows in its place until all is written.
type Folder struct {
	Index
	staging     string
	made, stems map[string]bool
}

// Write runs fill and moves what it wrote into dir. It replaces an earlier
// export of the same format there, and touches nothing else.
func Write(dir, format string, r *Release, fill func(*Folder) error) (*Index, error) {
	earlier, err := earlierEntries(dir, format)
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, diskError(err)
	}
	staging, err := os.MkdirTemp(dir, ".mcl-export-")
	if err != nil {
		return nil, diskError(err)
	}
	folder := &Folder{Index{Format: format, Origin: r.Origin, Counts: map[string]int{}, LeftOut: r.LeftOut}, staging, map[string]bool{}, map[string]bool{}}
	if err = fill(folder); err == nil {
		err = folder.commit(dir, earlier)
	}
	err = cmp.Or(err, os.RemoveAll(staging))
	if err != nil && isNew {
		_ = os.Remove(dir) // fails if anything else is in it by now
	}
	return &folder.Index, diskError(err)
}

func earlierEntries(dir, format string) ([]string, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, inTheWay(dir)
	}
	data, err := os.ReadFile(filepath.Join(dir, IndexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, diskError(err)
	}
	var index Index
	leavesFolder := func(entry string) bool {
		return !filepath.IsLocal(entry) || entry != filepath.Base(entry) || entry == "."
	}
	if json.Unmarshal(data, &index) != nil || index.Format != format || slices.ContainsFunc(index.Entries, leavesFolder) {
		return nil, inTheWay(filepath.Join(dir, IndexFile))
	}
	return index.Entries, nil
}

const (
	// codeOutputExists means that a file is in the way, and is no part of an earlier export.
	codeOutputExists = "output_exists"
	// codeWriteFailed means that the export could not be written to the disk.
	codeWriteFailed = "write_failed"
)

func inTheWay(path string) error {
	return object.Errorf(object.BadInput, codeOutputExists, "%s is in the way, and is no part of an earlier export of this format", path).
		WithObject(path).WithRemedy("name another folder with -o")
}

func diskError(err error) error {
	var path *fs.PathError
	var own *object.Error
	if errors.As(err, &own) || !errors.As(err, &path) {
		return err
	}
	return object.Errorf(object.Unknown, codeWriteFailed, "could not write the export: %w", err).
		WithRemedy("check the folder's permissions and the free space")
}

func (f *Folder) commit(dir string, earlier []string) error {
	entries, err := os.ReadDir(f.staging)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Lstat(path); err == nil && !slices.Contains(earlier, entry.Name()) {
			return inTheWay(path)
		}
		f.Entries = append(f.Entries, entry.Name())
	}
	if err := f.WriteJSON(IndexFile, f.Index); err != nil {
		return err
	}
	for _, name := range earlier {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	// The index goes first, so that after a crash the next export knows what is its own.
	for _, name := range append([]string{IndexFile}, f.Entries...) {
		if err := os.Rename(filepath.Join(f.staging, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// Create opens a file of the export, named by a path with forward slashes.
func (f *Folder) Create(name string) (*os.File, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return nil, object.Invalidf("%q cannot be the name of a file", name).WithRemedy("rename what it is named after")
	}
	path := filepath.Join(f.staging, local)
	if parent := filepath.Dir(path); !f.made[parent] {
		if err := os.MkdirAll(parent, 0o777); err != nil {
			return nil, err
		}
		f.made[parent] = true
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

// MakeFolders makes folders that must be there even when they are empty.
func (f *Folder) MakeFolders(names ...string) error {
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(f.staging, name), 0o777); err != nil {
			return err
		}
	}
	return nil
}

// Stream writes one file through a buffer.
func (f *Folder) Stream(name string, write func(io.Writer) error) error {
	file, err := f.Create(name)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 16<<10)
	return cmp.Or(write(buffer), buffer.Flush(), file.Close())
}

// WriteFile writes one file.
func (f *Folder) WriteFile(name string, content []byte) error {
	file, err := f.Create(name)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}

// WriteJSON writes one value, indented.
func (f *Folder) WriteJSON(name string, value any) error {
	return f.Stream(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// Stem makes a path without an ending that every system accepts, whatever its
// rules of case. A name that is not already such a one gets a hash of identity.
func (f *Folder) Stem(folder, name, identity string) string {
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_'
	}), "-")
	slug = slug[:min(len(slug), 80)]
	isDevice := slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, strings.TrimRight(slug, "0123456789"))
	if slug != name || isDevice || f.stems[folder+"/"+slug] {
		sum := sha256.Sum256([]byte(identity))
		slug = cmp.Or(slug, "x") + "--" + hex.EncodeToString(sum[:6])
	}
	f.stems[folder+"/"+slug] = true
	return folder + "/" + slug
}

// Notef tells the user something about the export as a whole.
func (f *Folder) Notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}
