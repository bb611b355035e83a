/* Another OMPT tool, to be preloaded or linked into a program. */
void *ompt_start_tool(unsigned version, const char *runtime);

void *ompt_start_tool(unsigned version, const char *runtime)
{
    return 0;
}
