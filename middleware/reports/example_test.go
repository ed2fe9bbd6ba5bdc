package reports_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func Example() {
	var file bytes.Buffer
	answer := func(_ context.Context, feedback *retry.Feedback) (retry.Reply, error) {
		if feedback == nil {
			return retry.Reply{Output: "maybe"}, nil
		}
		return retry.Reply{Output: "yes"}, nil
	}
	_, err := retry.Do(context.Background(), validators.OneOf("yes", "no"), answer, retry.WithObserver(reports.NewWriter(&file)))
	if err != nil {
		log.Fatal(err)
	}

	var digest reports.Digest
	for report, err := range reports.Read(&file) {
		if err != nil {
			log.Fatal(err)
		}
		digest.Add(report)
	}
	row := digest.Rows()[0]
	fmt.Println(row.Criterion, row.Failed, row.Mended, row.Values)
	// Output: one_of 1 1 [{maybe 1}]
}
