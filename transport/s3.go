package transport

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/mathclaim/mcl/object"
)

type bucket struct {
	client       minio.Core
	name, prefix string
}

// s3Dialer reads s3://bucket/prefix?endpoint=URL&region=NAME. Credentials come
// from the AWS variables or files, and never from a metadata service.
func s3Dialer(address *url.URL) (dialer, error) {
	if address.User != nil {
		return nil, badLocation(address.String(), "keys belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the URL")
	}
	query := address.Query()
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, badLocation(address.String(), "its endpoint is not an http or https URL")
	}
	return func(context.Context, Options) (files, error) {
		client, err := minio.NewCore(endpoint.Host, &minio.Options{
			Creds:      credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}),
			Secure:     endpoint.Scheme == "https",
			Region:     cmp.Or(query.Get("region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
			MaxRetries: 3,
		})
		if err != nil {
			return nil, err
		}
		return bucket{*client, address.Host, strings.Trim(address.Path, "/")}, nil
	}, nil
}

func (b bucket) explain(err error) error {
	switch response := minio.ToErrorResponse(err); {
	case response.Code == minio.NoSuchBucket:
		return object.Errorf(object.BadInput, codeInvalidRemote, "there is no bucket %s", b.name).
			WithObject(b.name).WithRemedy("create the bucket first, or check the endpoint")
	case response.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w", response.Code, fs.ErrPermission)
	}
	return err
}

func (b bucket) open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if offset > 0 {
		if err := options.SetRange(offset, 0); err != nil {
			return nil, err
		}
	}
	content, _, _, err := b.client.GetObject(ctx, b.name, path.Join(b.prefix, name), options)
	if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
		return io.NopCloser(strings.NewReader("")), nil
	}
	return content, b.explain(err)
}

func (b bucket) put(ctx context.Context, name string, content io.ReadSeeker, size int64) error {
	_, err := b.client.Client.PutObject(ctx, b.name, path.Join(b.prefix, name), content, size, minio.PutObjectOptions{})
	return b.explain(err)
}

func (b bucket) list(ctx context.Context, dir string) ([]string, error) {
	prefix := path.Join(b.prefix, dir) + "/"
	var names []string
	for entry := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
		if entry.Err != nil {
			return nil, b.explain(entry.Err)
		}
		names = append(names, strings.TrimPrefix(entry.Key, prefix))
	}
	return names, ctx.Err()
}

func (b bucket) remove(ctx context.Context, name string) error {
	return unlessAbsent(b.explain(b.client.RemoveObject(ctx, b.name, path.Join(b.prefix, name), minio.RemoveObjectOptions{})))
}

func (bucket) Close() error { return nil }
