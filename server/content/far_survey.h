/* Generates some of the kinds of a square of columns, and skips the rules of the rest. For this folder only. */
#ifndef FAR_SURVEY_H
#define FAR_SURVEY_H

#include "content_data.h"
#include "far_content.h"

typedef struct {
    const content *base;
    bool (*wants_rule)(const scatter_rule *rule);
    bool (*wants_placed)(const kind *of); /* NULL for none. */
    far_object_sink *take;
    void *context;
} far_survey;

bool far_survey_tile(const far_survey *survey, terrane_tile tile, problem *why);

#endif
