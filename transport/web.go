package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A website is a remote behind any static server. It cannot list or write.
type website struct {
	base   *url.URL
	client *http.Client
}

func webDialer(base *url.URL) dialer {
	return func(context.Context, Options) (files, error) {
		return website{base, &http.Client{CheckRedirect: checkRedirect}}, nil
	}
}

func checkRedirect(next *http.Request, before []*http.Request) error {
	if len(before) >= 10 {
		return errors.New("too many redirects")
	}
	if before[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("the server redirects from HTTPS to plain HTTP")
	}
	return nil
}

func (w website) open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	address := w.base
	if name != "" {
		address = address.JoinPath(name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if name == headsFile {
		request.Header.Set("Cache-Control", "no-cache")
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := w.ask(request)
	if failure := new(url.Error); errors.As(err, &failure) {
		return nil, failure.Err // the rest repeats the address, which may hold a token
	} else if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusPartialContent:
		return response.Body, nil
	case http.StatusOK: // not every server honours a range
		if _, err = io.CopyN(io.Discard, response.Body, offset); err == nil || errors.Is(err, io.EOF) {
			return response.Body, nil
		}
	case http.StatusRequestedRangeNotSatisfiable:
		return io.NopCloser(strings.NewReader("")), response.Body.Close()
	case http.StatusNotFound, http.StatusGone:
		err = fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		err = fmt.Errorf("HTTP status %d: %w", response.StatusCode, fs.ErrPermission)
	default:
		err = fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	_ = response.Body.Close()
	return nil, err
}

// ask tries again, a few times, where the server says that it is busy.
func (w website) ask(request *http.Request) (*http.Response, error) {
	const tries, longest = 5, time.Minute
	for try, pause := 1, time.Second; ; try, pause = try+1, 2*pause {
		response, err := w.client.Do(request)
		if err != nil || try == tries || response.StatusCode != http.StatusTooManyRequests {
			return response, err
		}
		_ = response.Body.Close()
		if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
			pause = time.Duration(seconds) * time.Second
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(min(pause, longest)):
		}
	}
}

func (w website) Close() error {
	w.client.CloseIdleConnections()
	return nil
}
