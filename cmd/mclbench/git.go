package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func init() { benchmarks["git"] = benchGit }

// A corpus is claims of real text: each a body and a version that links to it.
type corpus struct {
	paragraphs []string
	claims     int
}

// each yields the same blocks in every run. A claim averages 1,400 bytes.
func (c corpus) each(visit func(body, version object.Block, record object.Record) error) error {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range c.claims {
		text, length := fmt.Sprint("Claim ", i), 100+random.IntN(2000)
		for at := random.IntN(len(c.paragraphs)); len(text) < length; at++ {
			text += "\n\n" + c.paragraphs[at%len(c.paragraphs)]
		}
		body, err := object.Encode(&object.Claim{Text: strings.ToValidUTF8(text[:min(len(text), 3000)], "")})
		if err != nil {
			return err
		}
		version := &object.Version{
			Entity: object.DeriveEntityID(object.KindClaim, paragraphName(i)), Of: object.KindClaim, Name: paragraphName(i), Body: body.CID,
			Actor: object.Actor{Name: "bench"}, Time: object.Time(1_700_000_000_000 + i), License: "Apache-2.0",
		}
		block, err := object.Encode(version)
		if err = cmp.Or(err, visit(body, block, object.Record{CID: block.CID, Version: version})); err != nil {
			return err
		}
	}
	return nil
}

// bulkWrite stores the corpus, with its journal and its name index, and times
// it up to closing the store. Making the text and encoding it is timed apart
// and taken off, since git is handed its bytes.
func (b *bench) bulkWrite(folder string, c corpus) (time.Duration, error) {
	if _, err := b.run("mcl", "init", folder); err != nil {
		return 0, err
	}
	var making time.Duration
	whole, err := median(1, func() error {
		return b.inStore(folder, func(store *refs.Store) error {
			if err := store.DeferIndexes(); err != nil {
				return err
			}
			return writeCorpus(store, c, &making)
		})
	})
	return whole - making, err
}

func writeCorpus(store *refs.Store, c corpus, making *time.Duration) error {
	const claimsPerStage = 100_000
	stage := store.Stage()
	var records []object.Record
	flush := func() error {
		err := stage.Flush()
		for ; err == nil && len(records) > 0; records = records[min(len(records), object.MaxEntryVersions):] {
			err = store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
				for _, record := range records[:min(len(records), object.MaxEntryVersions)] {
					err = cmp.Or(err, tx.Adopt(record))
				}
				return err
			})
		}
		return err
	}
	since := time.Now()
	err := c.each(func(body, version object.Block, record object.Record) error {
		*making += time.Since(since)
		defer func() { since = time.Now() }()
		if err := cmp.Or(stage.Put(body), stage.Put(version)); err != nil {
			return err
		}
		if records = append(records, record); len(records) == claimsPerStage {
			return flush()
		}
		return nil
	})
	return cmp.Or(err, flush())
}

// writeGitInputs writes the same bytes as blobs of one commit, and both
// programs' names for them in one random order.
func (b *bench) writeGitInputs(c corpus) error {
	var stream, tree bytes.Buffer
	var ours, theirs []string
	err := c.each(func(body, version object.Block, _ object.Record) error {
		for _, block := range []object.Block{body, version} {
			id := sha256.Sum256(append(fmt.Appendf(nil, "blob %d\x00", len(block.Data)), block.Data...))
			ours, theirs = append(ours, block.CID.String()), append(theirs, fmt.Sprintf("%x", id))
			fmt.Fprintf(&stream, "blob\nmark :%d\ndata %d\n%s\n", len(ours), len(block.Data), block.Data)
			fmt.Fprintf(&tree, "M 100644 :%d %d/%d\n", len(ours), len(ours)/500, len(ours)%500)
		}
		return nil
	})
	fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter bench <bench@example.org> 0 +0000\ndata 0\n%s\n", tree.Bytes())
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(ours), func(i, j int) {
		ours[i], ours[j], theirs[i], theirs[j] = ours[j], ours[i], theirs[j], theirs[i]
	})
	return errors.Join(err,
		os.WriteFile(b.path("stream"), stream.Bytes(), 0o600),
		os.WriteFile(b.path("ours"), []byte(strings.Join(ours, "\n")+"\n"), 0o600),
		os.WriteFile(b.path("theirs"), []byte(strings.Join(theirs, "\n")+"\n"), 0o600))
}

// fed measures a program that reads a file of the scratch folder on stdin, outside any daemon.
func (b *bench) fed(input, program string, args ...string) (cost, error) {
	command := b.command(program, args...)
	command.Env = append(command.Env, "MCL_NO_DAEMON=1")
	if input != "" {
		file, err := os.Open(b.path(input))
		if err != nil {
			return cost{}, err
		}
		defer func() { _ = file.Close() }()
		command.Stdin = file
	}
	return measure(command)
}

// A steps runs measurements until one fails, and keeps that error.
type steps struct {
	*bench
	err error
}

func (s *steps) cost(input, program string, args ...string) (took cost) {
	if s.err == nil {
		took, s.err = s.fed(input, program, args...)
	}
	return took
}

// typical is the median of n runs.
func (s *steps) typical(n int, input, program string, args ...string) time.Duration {
	samples := make([]time.Duration, n)
	for i := range samples {
		samples[i] = s.cost(input, program, args...).wall
	}
	return percentile(samples, 0.5)
}

func (s *steps) compare(what string, ours, baseline time.Duration, target float64) {
	if s.err == nil {
		atMost(what, ours, baseline, target)
	}
}

func firstLine(path string) string {
	text, _ := os.ReadFile(path) // with no name, the command that is given it fails
	line, _, _ := strings.Cut(string(text), "\n")
	return line
}

func totalSize(pattern string) (total int64) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

func benchGit(b *bench) error {
	paragraphs, err := b.paragraphsInOrder()
	if err != nil {
		return err
	}
	c := corpus{paragraphs, b.size(100_000)}
	if err := b.writeGitInputs(c); err != nil {
		return err
	}
	note("objects", "%d, %d MB", 2*c.claims, totalSize(b.path("stream"))/1e6)
	s := &steps{bench: b}
	s.cost("", "git", "init", "-q", "--bare", "--object-format=sha256", "-b", "main", "repo")
	imported := s.cost("stream", "git", "-C", "repo", "fast-import", "--quiet")
	written, err := b.bulkWrite("store", c)
	if err = cmp.Or(s.err, err); err != nil {
		return err
	}
	atMost("bulk write / git fast-import", written, imported.wall, 0.5)
	indexing, err := median(1, func() error { return b.inStore("store", (*refs.Store).EnsureIndexes) })
	if err != nil {
		return err
	}
	note("text index, left out of write and clone", "%s", round(indexing))

	// Both sides are tidied, as a repository that people read from would be.
	s.cost("", "git", "-C", "repo", "repack", "-adq")
	s.cost("", "mcl", "-C", "store", "gc")
	s.compare("batch read / git cat-file --batch", s.typical(3, "ours", "mcl", "-C", "store", "cat-object", "--batch"),
		s.typical(3, "theirs", "git", "-C", "repo", "cat-file", "--batch", "--buffer"), 1.2)
	s.compare("one cat-object / git cat-file", s.typical(51, "", "mcl", "-C", "store", "cat-object", "--raw", firstLine(b.path("ours"))),
		s.typical(51, "", "git", "-C", "repo", "cat-file", "blob", firstLine(b.path("theirs"))), 10)
	return s.comparePacks()
}

func (s *steps) comparePacks() error {
	s.cost("", "mcl", "-C", "store", "release", "build", "v1", "-o", s.path("v1.mclpack"))
	gitPacks, _ := filepath.Glob(s.path("repo", "objects", "pack", "*.pack"))
	if s.err != nil || len(gitPacks) != 1 {
		return cmp.Or(s.err, fmt.Errorf("git made %d packs", len(gitPacks)))
	}
	ours, theirs := totalSize(s.path("v1.mclpack")), totalSize(gitPacks[0])+totalSize(s.path("repo", "objects", "pack", "*.idx"))
	ratio := float64(ours) / float64(theirs)
	report("pack size / git pack and index", fmt.Sprintf("%d MB / %d MB = %.2fx", ours/1e6, theirs/1e6, ratio), "at most 0.6x", ratio <= 0.6)

	checked := s.typical(3, "", "mcl", "fsck", "v1.mclpack")
	s.compare("fsck of a pack / git index-pack --strict", checked,
		s.typical(3, "", "git", "-C", "repo", "index-pack", "--strict", "-o", s.path("scratch.idx"), gitPacks[0]), 0.35)
	content, err := os.ReadFile(s.path("stream"))
	hashing, _ := median(3, func() error {
		_, err := sha256.New().Write(content)
		return err
	})
	s.compare("fsck of a pack / SHA-256 of its objects", checked, hashing, 5)
	s.compare("clone / git clone --no-local", s.cost("", "mcl", "clone", "v1.mclpack", "clone").wall,
		s.cost("", "git", "clone", "-q", "--bare", "--no-local", "repo", "git-clone").wall, 1)
	return cmp.Or(s.err, err)
}

func init() { benchmarks["scale"] = benchScale }

// benchScale repeats the store's work at ten times the size.
func benchScale(b *bench) error {
	paragraphs, err := b.paragraphsInOrder()
	if err != nil {
		return err
	}
	names := []string{"release build", "fsck of a pack", "clone", "fsck of a store"}
	var writes, pushes [2]time.Duration
	var costs [2][]cost
	for i, claims := range []int{b.size(100_000), b.size(1_000_000)} {
		if writes[i], err = b.bulkWrite("store", corpus{paragraphs, claims}); err != nil {
			return err
		}
		s := &steps{bench: b}
		costs[i] = []cost{
			s.cost("", "mcl", "-C", "store", "release", "build", "v1", "-o", b.path("v1.mclpack")),
			s.cost("", "mcl", "fsck", "v1.mclpack"),
			s.cost("", "mcl", "clone", "v1.mclpack", "clone"),
			s.cost("", "mcl", "-C", "store", "fsck"),
		}
		s.cost("", "mcl", "-C", "store", "push", b.path("remote"))
		samples := make([]time.Duration, 7)
		for n := range samples {
			s.err = cmp.Or(s.err, b.inStore("store", func(store *refs.Store) error { return writeClaims(store, []string{fmt.Sprint("One more: ", n)}) }))
			samples[n] = s.cost("", "mcl", "-C", "store", "push", b.path("remote")).wall
		}
		pushes[i] = percentile(samples, 0.5)
		if err := errors.Join(s.err, os.RemoveAll(workspace.Root(b.path("store")).Path()), os.RemoveAll(b.path("clone")), os.RemoveAll(b.path("remote"))); err != nil {
			return err
		}
	}
	atMost("bulk write, tenfold", writes[1], writes[0], 12)
	for i, name := range names {
		atMost(name+", tenfold", costs[1][i].wall, costs[0][i].wall, 12)
		within(name+", tenfold: memory", costs[1][i].peak, 1<<30)
	}
	atMost("pushing one claim, tenfold", pushes[1], pushes[0], 1.5)
	return nil
}
