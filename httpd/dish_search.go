package httpd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	browsing "tiffin/cell/browse"
	"tiffin/cell/marketplace"
	"tiffin/cell/search"
	"tiffin/httpd/api"
)

func init() {
	handle(api.Search, searchDishes)
}

func searchDishes(c *call, _ api.None) (api.SearchResults, error) {
	point, pointErr := c.queryPoint()
	limit, limitErr := c.limit()
	terms, termsErr := api.ParseSearchTerms(c.http.QueryArgs().All())
	from, firstPageTime, cursorErr := parseSearchCursor(c.query("cursor"))
	at, atErr := c.queryTime("at", c.node.Now())
	orderable, orderableErr := c.queryBool("orderable")
	if err := cmp.Or(pointErr, limitErr, termsErr, cursorErr, atErr, orderableErr); err != nil {
		return api.SearchResults{}, err
	}
	when := cmp.Or(firstPageTime, c.node.Marketplace.MomentOf(at))
	page, err := c.node.Menus.Search(context.Background(), search.Query{
		Text:          terms.Text,
		To:            point,
		When:          when,
		Diets:         terms.Diets,
		Avoid:         terms.Avoid,
		OnlyOrderable: orderable,
		From:          from,
		Limit:         limit,
	})
	if err != nil {
		return api.SearchResults{}, err
	}
	var reply api.SearchResults
	for i := range page.Results {
		reply.Results = append(reply.Results, searchResult(&page.Results[i]))
	}
	if page.Next != nil {
		reply.NextCursor = new(formatSearchCursor(*page.Next, when))
	}
	return reply, nil
}

func searchResult(result *search.Result) api.SearchResult {
	listed := listing(&result.Match)
	shown := api.SearchResult{
		RestaurantID: listed.ID,
		Name:         listed.Name,
		Kind:         listed.Kind,
		ImageURL:     listed.ImageURL,
		ETAMinutes:   listed.ETAMinutes,
		Open:         listed.Open,
		Busy:         listed.Busy,
		Paused:       listed.Paused,
		Orderable:    listed.Orderable,
		MenuVersion:  result.MenuVersion,
		MoreItems:    result.MoreItems,
	}
	for _, item := range result.Items {
		shown.Items = append(shown.Items, api.FoundItem{ItemID: item.ID, Name: item.Name, Price: item.Price})
	}
	return shown
}

// formatSearchCursor puts the closeness of the match before the cursor of a list of restaurants.
func formatSearchCursor(next search.Rank, when marketplace.Moment) string {
	place := api.BrowseCursor{At: when.At, Present: when.Present, Closed: next.Closed, Minutes: next.Minutes, ID: next.ID}
	return fmt.Sprintf("%d.%s", next.Closeness, place)
}

func parseSearchCursor(cursor string) (from search.Rank, when marketplace.Moment, err error) {
	if cursor == "" {
		return from, when, nil
	}
	number, rest, _ := strings.Cut(cursor, ".")
	closeness, numberErr := strconv.ParseUint(number, 10, 8)
	place, placeErr := parseListPlace(rest)
	if numberErr != nil || placeErr != nil || rest == "" || search.Closeness(closeness) > search.Typo {
		return from, when, errBadCursor
	}
	from.Rank = browsing.Rank{Closed: place.Closed, Minutes: place.Minutes, ID: place.ID}
	from.Closeness = search.Closeness(closeness)
	return from, marketplace.Moment{At: place.At, Present: place.Present}, nil
}
